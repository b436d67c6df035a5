"""Stand-ins for standard modules that cost too much on a hook's start-up path.

A hook has about 30 ms. `dataclasses` takes 11 of them, `typing` 5 and `hashlib` 4, so code that a
hook imports takes `NamedTuple`, `TYPE_CHECKING` and `blake2b` from here.
"""

from __future__ import annotations

__all__ = ["TYPE_CHECKING", "NamedTuple", "blake2b"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from hashlib import blake2b
    from typing import NamedTuple
else:
    from collections import namedtuple

    try:
        from _blake2 import blake2b
    except ImportError:
        from hashlib import blake2b

    class _NamedTupleType(type):
        def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, object]) -> type:
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            defaults = [body[field] for field in fields if field in body]
            made = namedtuple(name, fields, defaults=defaults, module=body["__module__"])
            for key, value in body.items():
                if key not in fields:
                    setattr(made, key, value)
            return made

    class NamedTuple(metaclass=_NamedTupleType):
        """`typing.NamedTuple`, for modules that have `from __future__ import annotations`."""
