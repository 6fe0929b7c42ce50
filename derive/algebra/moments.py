"""Expectations of polynomials of degree at most two in uncorrelated noise with mean zero."""

from collections.abc import Iterator, Mapping

from derive.algebra import sums, words
from derive.algebra.atoms import Form, Word
from derive.algebra.field import Field, Terms
from derive.algebra.rational import Monomial, NoProof, Rational, product
from numeric.tree import Sym


def expectation(field: Field, variances: Mapping[Sym, Rational], terms: Terms) -> Terms:
    """A scalar is the coefficient of the empty word."""
    return words.gathered(
        term for word, scale in terms.items() for term in _of_term(field, variances, word, scale)
    )


def _of_term(
    field: Field, variances: Mapping[Sym, Rational], word: Word, scale: Rational
) -> Iterator[tuple[Word, Rational]]:
    scale = field.reduce(scale)
    held = field.joint_contents(scale.atoms).symbols.union(*(letter.symbols for letter in word))
    if (held & (field.assumptions.observed | field.opaque)) - set(variances) or field.with_symbol(
        scale.denominator, variances
    ):
        raise NoProof("not a polynomial in the errors")
    for monomial, coefficient in scale.collect(field.with_symbol(scale, variances)):
        bound, factors = sums.opened(field, monomial)
        random = tuple(pair for pair in factors if not field.contents[pair[0]].symbols.isdisjoint(variances))
        fixed = sums.expanded(field, (pair for pair in factors if pair not in random))
        has_scalar_noise = any(isinstance(field.atoms[number], Sym) for number, _ in random)
        moment = _of_scalars if has_scalar_noise or not field.assumptions.whole_matrices else _of_vectors
        for result, value in moment(field, variances, random, word).items():
            yield result, coefficient * sums.summed_over(field, fixed * value, bound)


def _of_scalars(field: Field, variances: Mapping[Sym, Rational], random: Monomial, word: Word) -> Terms:
    if any(power < 0 for _, power in random):
        raise NoProof("not a polynomial in the errors")
    factors = [field.atoms[number] for number, power in random for _ in range(power)]
    vectors = [
        x
        for part in (word, *(f.word for f in factors if isinstance(f, Form)))
        for x in part
        if x.symbols & set(variances)
    ]
    if vectors:
        # A scalar noise and a noise vector are different families, and so uncorrelated.
        if (
            len(vectors) == 1 == sum(isinstance(f, Sym) for f in factors)
            and vectors[0].kind == "matrix"
            and all(isinstance(f, Sym | Form) for f in factors)
        ):
            return {}
        raise NoProof("a higher moment needs more than a mean and a variance")
    match factors:
        case []:
            return {word: product([])}
        case [Sym()]:
            return {}
        case [Sym() as left, Sym() as right]:
            if left.family != right.family:
                return {}
            same = product(map(field.delta, left.indices, right.indices))
            return {word: variances[left.family] * same}
    raise NoProof("a higher moment needs more than a mean and a variance")


def _of_vectors(field: Field, variances: Mapping[Sym, Rational], random: Monomial, word: Word) -> Terms:
    forms = words.forms_in(field, random)
    noises = [x for part in (*forms, word) for x in part if not x.symbols.isdisjoint(variances)]
    if len(noises) > 2 or any(letter.kind != "matrix" for letter in noises):
        raise NoProof("a higher moment needs more than a mean and a variance")
    if not noises:
        return {word: product([])}
    if len(noises) == 1 or noises[0].symbols != noises[1].symbols:
        return {}
    vector = noises[0].T if noises[0].transposed else noises[0]
    (family,) = vector.symbols
    return {
        result: scale * variances[family]
        for result, scale in words.contract(field, vector, forms, word).items()
    }
