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
    from operator import itemgetter

    try:
        from _blake2 import blake2b
    except ImportError:
        from hashlib import blake2b

    class _Record(tuple):
        """What `namedtuple` makes, without compiling a constructor for each of a hook's thirty records."""

        __slots__ = ()

        def __new__(cls, /, *values: object, **named: object) -> _Record:
            if named or len(values) != len(cls._fields):
                rest = cls._fields[len(values) :]
                known = cls._field_defaults | named
                if len(values) > len(cls._fields) or named.keys() - rest or rest - known.keys():
                    raise TypeError(
                        f"{cls.__name__} takes {cls._fields}, not {len(values)} and {tuple(named)}"
                    )
                values += tuple(map(known.__getitem__, rest))
            return tuple.__new__(cls, values)

        def __repr__(self) -> str:
            fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
            return f"{type(self).__name__}({fields})"

        def __getnewargs__(self) -> tuple[object, ...]:
            return tuple(self)

        @classmethod
        def _make(cls, values: object) -> _Record:
            return cls(*values)

        def _replace(self, /, **changes: object) -> _Record:
            changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"{type(self).__name__} has no {tuple(changes)}")
            return changed

        def _asdict(self) -> dict[str, object]:
            return dict(zip(self._fields, self, strict=True))

    class _NamedTupleType(type):
        def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, object]) -> type:
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = tuple(body["__annotations__"])
            defaults = {field: body[field] for field in fields if field in body}
            getters = {field: property(itemgetter(at)) for at, field in enumerate(fields)}
            facts = {
                "__slots__": (),
                "__match_args__": fields,
                "_fields": fields,
                "_field_defaults": defaults,
            }
            return type(name, (_Record,), body | getters | facts)

    class NamedTuple(metaclass=_NamedTupleType):
        """`typing.NamedTuple`, for modules that have `from __future__ import annotations`."""
