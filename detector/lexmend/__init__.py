"""Score prompts for typos and repair them."""

from importlib.metadata import version

from lexmend.guard import Guard, prepare
from lexmend.messages.conversation import Conversation, ConversationReader, UserTurn
from lexmend.messages.message import Message
from lexmend.results import Edit, Finding, MessagesRepair, Repair, Report, Signals, SkippedSpan
from lexmend_models.errors import LexmendError, ModelUnavailableError, SettingError
from lexmend_models.target_tokenizer import DEFAULT_TOKENIZER
from lexmend_models.thresholds import DEFAULT_MIN_CONFIDENCE

__version__ = version("lexmend")
__all__ = [
    "DEFAULT_MIN_CONFIDENCE",
    "DEFAULT_TOKENIZER",
    "Conversation",
    "ConversationReader",
    "Edit",
    "Finding",
    "Guard",
    "LexmendError",
    "Message",
    "MessagesRepair",
    "ModelUnavailableError",
    "Repair",
    "Report",
    "SettingError",
    "Signals",
    "SkippedSpan",
    "UserTurn",
    "__version__",
    "prepare",
]
