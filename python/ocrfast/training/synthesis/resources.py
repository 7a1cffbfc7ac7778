"""Locations of the text, images and fonts that the renderers use."""

import gzip
import tarfile
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from .rendered_line import Bytes


@dataclass(frozen=True)
class Resources:
    """
    Attributes:
        data_directory: Contains `prose/`, `prose-world/`, `train-real/` and `mnist/`.
        package_root: The root under which the Debian packages of `packages.txt` are installed or
            unpacked.
    """

    data_directory: Path
    package_root: Path = Path("/")

    def read_prose(self, pattern: str) -> dict[str, str]:
        """Returns the NFC text of each gzip file that matches `pattern`, by file name."""
        paths = sorted(self.data_directory.glob(pattern))
        if not paths:
            raise FileNotFoundError(f"no file in {self.data_directory} matches {pattern}")
        return {
            path.name: unicodedata.normalize("NFC", gzip.decompress(path.read_bytes()).decode())
            for path in paths
        }

    def read_images(self, name: str, mode: int = cv2.IMREAD_GRAYSCALE) -> dict[str, Bytes]:
        """Returns the images of the archive `train-real/NAME.tar.xz`, by file name."""
        images = {}
        with tarfile.open(self.data_directory / "train-real" / f"{name}.tar.xz") as archive:
            for member in archive:
                if file := archive.extractfile(member):
                    encoded = np.frombuffer(file.read(), np.uint8)
                    images[member.name] = np.asarray(cv2.imdecode(encoded, mode))
        return images

    def get_package_path(self, relative_path: str) -> Path:
        path = self.package_root / relative_path
        if not path.exists():
            package_list = Path(__file__).with_name("packages.txt")
            raise FileNotFoundError(f"{path} is missing; install the packages in {package_list}")
        return path
