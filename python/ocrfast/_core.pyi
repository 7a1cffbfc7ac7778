"""The extension module. _stubs/NAME.pyi declares what cpp/bindings/NAME.cpp defines."""

from ._stubs.core import *
from ._stubs.decode import *
from ._stubs.detect import *
from ._stubs.image import *
from ._stubs.language import *
from ._stubs.layout import *
from ._stubs.lexicon import *
from ._stubs.match import *
from ._stubs.model import *
from ._stubs.nn import *
from ._stubs.pipeline import *
from ._stubs.recognize import *
from ._stubs.simd import *
from ._stubs.stream import *
from ._stubs.structure import *
from ._stubs.teach import *
