"""Finds the operators that need no logic, since constants decide them or make them wiring."""

import operator as python

Word = tuple[int, ...]  # nets, the lowest bit first; 0 and 1 are the constants

_ARITHMETIC = {"+": python.add, "-": python.sub, "*": python.mul}
_ORDERS = {"<": python.lt, "<=": python.le, ">": python.gt, ">=": python.ge}
ORDERINGS = frozenset(sign + order for sign in "us" for order in _ORDERS)


def is_constant(word: Word) -> bool:
    return max(word, default=0) < 2


def constant(value: int, width: int) -> Word:
    return tuple(value >> at & 1 for at in range(width))


def value_of(word: Word) -> int:
    return sum(net << at for at, net in enumerate(word))


def significant(word: Word, *, signed: bool) -> Word:
    """Without the bits that only extend it."""
    length = len(word)
    while length > 1 and word[length - 1] == (word[length - 2] if signed else 0):
        length -= 1
    return word[:length]


def folded(operator: str, *operands: Word) -> Word | None:
    """What the result starts with, if it needs no cell. A cell's controls precede its words."""
    match operator, operands:
        case "m", [flag, a, b]:
            if flag == (1,) or a == b:
                return a
            return b if flag == (0,) else flag if (a, b) == ((1,), (0,)) else None
        case "~", [a] if is_constant(a):
            return tuple(1 - net for net in a)
        case "&" | "|" | "^", [a, b]:
            return _bitwise(operator, a, b)
        case "-", [a] if is_constant(a):
            return constant(-value_of(a), len(a))
        case "+" | "-" | "*", [a, b]:
            if is_constant(a + b):
                return constant(_ARITHMETIC[operator](value_of(a), value_of(b)), len(a))
            if operator == "*":
                return None if any(a) and any(b) else (0,) * len(a)
            if not any(b):
                return a
            return b if operator == "+" and not any(a) else None
        case ("<<", [_, a]) | ("u>>" | "s>>", [a, _]) if not any(a):
            return a
        case "<<", [places, a] if is_constant(places):
            return ((0,) * min(value_of(places), len(a)) + a)[: len(a)]
        case "u>>" | "s>>", [a, places] if is_constant(places):
            fill = a[-1:] if operator == "s>>" else (0,)
            return (a[value_of(places) :] + fill * len(a))[: len(a)]
        case "select", [entries, index] if is_constant(index):
            return entries[value_of(index) :]
        case "r|" | "r&", [a]:
            decisive = int(operator == "r|")
            rest = {*a} - {1 - decisive} or {1 - decisive}
            return (decisive,) if decisive in rest else tuple(rest) if len(rest) == 1 else None
        case "r^", [a] if is_constant(a):
            return (sum(a) & 1,)
        case "==" | "!=", [a, b]:
            if a == b or (0, 1) in zip(a + b, b + a, strict=True):
                return (int((a == b) == (operator == "==")),)
        case _, [a, b] if operator in ORDERINGS:
            left, right = (_bounds(each, signed=operator[0] == "s") for each in (a, b))
            answers = {int(_ORDERS[operator[1:]](x, y)) for x in left for y in right}
            return tuple(answers) if len(answers) == 1 else None
    return None


def _bitwise(operator: str, a: Word, b: Word) -> Word | None:
    neutral, nets = int(operator == "&"), []
    for x, y in zip(a, b, strict=True):
        if neutral in (x, y):
            nets.append(x + y - neutral)
        elif operator != "^" and 1 - neutral in (x, y):
            nets.append(1 - neutral)
        elif x == y:
            nets.append(0 if operator == "^" else x)
        else:
            return None
    return tuple(nets)


def _bounds(word: Word, *, signed: bool) -> tuple[int, int]:
    least = most = 0
    for at, net in enumerate(word):
        weight = -(1 << at) if signed and at == len(word) - 1 else 1 << at
        least += weight * net if net < 2 else min(weight, 0)
        most += weight * net if net < 2 else max(weight, 0)
    return least, most
