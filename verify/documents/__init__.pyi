from .check import SUFFIXES as SUFFIXES
from .check import check_documents as check_documents
