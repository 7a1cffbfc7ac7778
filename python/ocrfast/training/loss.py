"""The gradient of the windowed CTC loss, for a batch on any device.

Each label may be emitted only within its window of frames. This keeps early training from stalling,
and makes the frame of a character indicate its position.
"""

import torch
from torch import Tensor
from torch.nn import functional

from .batches import DENSE_FRAME, PackedBatch
from .network import Network

_WINDOW_PENALTY = 40.0  # Nats for each emission outside a window.


def backpropagate(network: Network, batch: PackedBatch[Tensor], label_counts: list[int]) -> Tensor:
    """Accumulates the gradient, and returns the expected number of misclassified frames.

    `label_counts` holds the number of labels in each row.
    """
    embeddings = network(batch.columns, batch.frame_kinds)
    prototypes = network.compute_scaled_prototypes()
    mask = (batch.frame_kinds > 0)[..., None]
    scale = 4 / batch.frame_kinds.numel()
    with torch.no_grad():
        classes, posteriors = compute_posteriors(embeddings, prototypes, batch, label_counts)
        # The gradient of the logits is softmax minus posterior. Applying it without autograd makes
        # fewer passes over the (frames, classes) matrix, which dominates for a large alphabet.
        dtype = torch.float16 if embeddings.is_cuda else torch.float32
        inputs = (embeddings * mask).flatten(0, 1).to(dtype)
        # A multiple of 16 keeps half-precision products on tensor cores.
        table = functional.pad(prototypes, (0, 0, 0, -len(prototypes) % 16)).to(dtype)
        logits = inputs @ table.T
        logits[:, len(prototypes) :] = -torch.inf
        gradient = logits.softmax(dim=1)
        indices = classes[:, None].expand_as(posteriors).flatten(0, 1)
        posteriors = (posteriors * mask).flatten(0, 1)
        error: Tensor = (posteriors * (posteriors - gradient.gather(1, indices)).clamp(min=0)).sum()
        gradient.scatter_add_(1, indices, -posteriors.to(dtype))
        embedding_gradient = (gradient @ table).view_as(embeddings).float() * (mask * scale)
        prototype_gradient = (gradient.T @ inputs)[: len(prototypes)].float() * scale
    torch.autograd.backward([embeddings, prototypes], [embedding_gradient, prototype_gradient])
    return error


def compute_posteriors(
    embeddings: Tensor, prototypes: Tensor, batch: PackedBatch[Tensor], label_counts: list[int]
) -> tuple[Tensor, Tensor]:
    """Returns each column's class, (rows, columns), and posterior, (rows, frames, columns).

    Column 0 is the blank, and each run of equal labels has a column of its own. Posteriors do not
    depend on the softmax normalizer, so the other classes are not needed.
    """
    row_count, frame_count, _ = embeddings.shape
    label_capacity = max(1, *label_counts)
    labels, windows = batch.labels[:, :label_capacity].long(), batch.windows[:, :label_capacity]
    targets = (labels != functional.pad(labels, (1, -1))).cumsum(dim=1)
    classes = labels.new_zeros(row_count, label_capacity + 1).scatter_(1, targets, labels)
    frames = torch.arange(frame_count, device=labels.device)[:, None]
    is_in_window = (frames >= windows[:, None, :, 0]) & (frames <= windows[:, None, :, 1])
    allowed = embeddings.new_zeros(row_count, frame_count, label_capacity + 1)
    allowed.scatter_add_(2, targets[:, None].expand_as(is_in_window), is_in_window.float())
    allowed[..., 0] = batch.frame_kinds != DENSE_FRAME
    logits = embeddings @ prototypes[classes].mT - _WINDOW_PENALTY * (allowed == 0)
    log_probabilities = logits.log_softmax(dim=2).transpose(0, 1).requires_grad_()
    with torch.enable_grad():
        frame_counts = [frame_count] * row_count
        loss = torch.ctc_loss(log_probabilities, targets, frame_counts, label_counts, 0, 2, True)
    # torch's gradient is that of the logits: probability minus posterior.
    (gradient,) = torch.autograd.grad(loss, log_probabilities)
    posteriors = (log_probabilities.detach().exp() - gradient).transpose(0, 1)
    return classes, posteriors
