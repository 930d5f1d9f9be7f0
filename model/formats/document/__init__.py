"""The `.sapwood` format, which docs/document-format.md describes."""

from sapwood.model.formats.document.reading import parse_document
from sapwood.model.formats.document.writing import document_bytes

__all__ = ["document_bytes", "parse_document"]
