"""Derivatives of normal forms, by the chain rule through each kind of atom."""

from collections.abc import Callable

from derive.prover import matrix_words, sums
from derive.prover.atoms import Atom, Function, Total, Trace
from derive.prover.elementary_functions import Functions
from derive.prover.field import Field
from derive.prover.rational import ONE, NoProof, Rational, product, total
from numeric.expression.tree import Sym


def differential(field: Field, value: Rational, variable: Sym, leaf: Callable[[Atom], Rational]) -> Rational:
    """`leaf` gives the change in the variable itself, and in a matrix product that holds it."""

    if field.with_symbol(value, field.opaque):
        raise NoProof("a quantity that may depend on the variable")

    def change(number: int) -> Rational:
        match atom := field.atoms[number]:
            case Total():
                bound, factors = sums.opened(field, ((number, 1),))
                summand = differential(field, sums.expanded(field, factors), variable, leaf)
                return sums.summed_over(field, summand, bound)
            case Function(_, argument):
                return _slope(field, atom) * differential(field, argument, variable, leaf)
        return leaf(atom)

    return total(
        value.partial(number) * change(number) for number in field.with_symbol(value, [variable.family])
    )


def _slope(field: Field, function: Function) -> Rational:
    match function.name:
        case "exp":
            return field.value(function)
        case "log":
            return ONE / function.argument
        case "sqrt":
            return ONE / field.value(function) / 2
        case "sin":
            return field.value(Function("cos", function.argument))
        case "cos":
            return -field.value(Function("sin", function.argument))
        case "arctan":
            return ONE / (ONE + function.argument**2)
    raise NoProof(f"{function.name} has no derivative")


def derivative(field: Field, value: Rational, variable: Sym) -> Rational:
    estimates = (x for x in (*field.scope.solutions, *field.scope.statistics) if not x.indices)
    if variable.indices and field.with_symbol(value, estimates):
        raise NoProof("an estimate that has no formula cannot follow a case that moves")

    def leaf(atom: Atom) -> Rational:
        if not isinstance(atom, Sym) or atom.family != variable.family:
            raise NoProof("the variable is inside an inverse")
        return product(map(field.delta, atom.indices, variable.indices))

    return differential(field, value, variable, leaf)


def read_again(
    field: Field, functions: Functions, leaf: Callable[[Atom], Rational], value: Rational
) -> Rational:
    """A form with each atom that has no parts as `leaf` reads it, and with the assumed equations applied."""

    def rebuilt(number: int) -> Rational:
        match atom := field.atoms[number]:
            case Total():
                bound, factors = sums.opened(field, ((number, 1),))
                summand = read_again(field, functions, leaf, sums.expanded(field, factors))
                return sums.summed_over(field, summand, bound)
            case Function(name, argument):
                return functions.apply(name, read_again(field, functions, leaf, argument))
            case Trace(word):
                return matrix_words.trace(field, word, "1")
        return leaf(atom)

    return value.substitute({number: rebuilt(number) for number in value.atoms})
