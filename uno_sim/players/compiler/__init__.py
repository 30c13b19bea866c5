"""Turns a user's strategy or house rule into machine code that means exactly what Python does.

`interpreter` walks the bytecode of each method, with types in place of values, and writes LLVM text
as it goes. It needs no source, which a notebook's classes lack, and no Numba. Every call is
inlined. A value may be of several `kinds`, such as a card or None, and then carries a tag, so
nothing is ever cast to fit. `program` repeats the walk until no type grows.

What is not written here does not compile: the walk ends in a `Refusal`, with the user's line. What
only shows at run time, such as an overflow or any exception, is a *trap*. The call is then undone,
and Python makes it again.

| module | knows |
|---|---|
| `kinds`, `builder` | types, and how their values become words, branches and traps |
| `numbers`, `containers` | arithmetic; lists, dicts, sets and arrays |
| `operations`, `functions` | operators and attributes; the built-ins and methods that compile |
| `prelude` | most of those, as Python that is compiled like a user's |
| `data` | Python's objects as bytes, and back |
| `library` | the view and the loops round a call, which `jit` compiles once |
"""
