"""Training of the text detection network: synthetic images, targets, loss and quantization."""
