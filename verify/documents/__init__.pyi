from .check import check_documents as check_documents
