"""The `.sapwood` format, which docs/document-format.md describes."""

from sapwood.model.document.reading import parse_document
from sapwood.model.document.writing import document_bytes

__all__ = ["document_bytes", "parse_document"]
