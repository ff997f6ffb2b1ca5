"""Real instructions that the table lacks, so that messages can say what they are."""

import re

_VECTOR = "floating point and SIMD"

# The mnemonics of each area, as regular expressions. Most SIMD and SVE instructions are not here,
# since their registers give them away.
_AREAS = {
    _VECTOR: r"""f(abs|add|ccmp|cmp|csel|cvt|div|jcvt|madd|max|min|ml[as]|mov|msub|mul|neg)\w*
        |f(nmadd|nmsub|nmul|rint|sqrt|sub)\w*|[su]cvtf|(ld|st)[1-4]r?|movi|mvni|dup|ins|[su]mov
        |add[pv]|ext|tb[lx]|ml[as]|bsl|bi[tf]|not|shl|[su]shr|xtn|(zip|uzp|trn)[12]""",
    "SVE and SME": r"""(cnt|([su]q)?(inc|dec))[bhwdp]|(add|rd)s?[vp]l|cterm(eq|ne)|setffr
        |sm(start|stop)|zero|movt""",
    "exceptions and debugging": r"""svc|hvc|smc|hlt|udf|dcps[123]|drps|eret(aa|ab)|esb|brb|trcit""",
    "the MMU and caches": r"""tlbip?|at|dc|ic|sys[lp]?|cfp|dvp|cpp|cosp|rprfm
        |(ld|st)tr(s?[bhw])?""",
    "the atomics beyond single exclusive accesses": r"""(ld|st)(a|l)?xp|(cas|swp)p?a?l?[bh]?
        |(ld|st)(add|clr|eor|set|[su]max|[su]min)p?a?l?[bh]?|(ldlar|stllr|ldapr)[bh]?
        |(ldapur|stlur)(s?[bhw])?|(ld|st)64b(v0?)?|ldiapp|stilp|rcw\w+""",
    "optional extensions of A64": r"""crc32c?[bhwx]|(pac|aut)[idg]z?[ab](1716|sp|z)?|xpac(i|d|lri)
        |(br|blr|ret|ldr)a[ab]z?|bti|bfc|bc\.\w\w|cfinv|rmif|setf(8|16)|[ax][ax]flag|wf[ei]t
        |sb|csdb|p?ssbb|[pt]sb|dgh|clearbhb|clrbhb|chkfeat|gcs\w+|m[rs][rs]r
        |irg|gmi|(add|sub)g|subps?|cmpp|ldgm?|stz?2?g|stz?gm|stgp|t(start|commit|cancel|test)
        |cpyf?[pme][rwtn]*|setg?[pme]t?n?|rev64|abs|cnt|ctz|[su](max|min)""",
}
_ARM_32 = r"push|pop|bl?x|(ldm|stm)([idfe][abd])?|swi|rs[bc]s?|teq|movs|movw|mcr|mrc|cpsi[de]"
_VECTOR_REGISTER = r"([bhsdqvzp]|pn)([12]?\d|3[01])(\.\w+)?|(za|zt)\d*[hv]?(\.\w+)?"


def is_vector_register(name: str) -> bool:
    """Return whether a name is that of a floating-point, SIMD or SVE register."""
    return bool(re.fullmatch(_VECTOR_REGISTER, name.lower()))


def explain_mnemonic(mnemonic: str, operands: list[str]) -> str | None:
    """Say what a mnemonic outside the table is, or return None if it is no real one."""
    for area, pattern in _AREAS.items():
        if re.fullmatch(pattern, mnemonic.lower(), re.VERBOSE):
            return _lacking(mnemonic, area)
    if any(map(is_vector_register, operands)):
        return _lacking(mnemonic, _VECTOR)
    if re.fullmatch(_ARM_32, mnemonic.lower()):
        return f"'{mnemonic}' is an instruction of 32-bit ARM, not of A64"
    return None


def _lacking(mnemonic: str, area: str) -> str:
    return f"'{mnemonic}' is a real A64 instruction, but {area} are not supported"


def explain_word(word: int) -> str | None:
    """Say in which unsupported part of the encoding space a word lies, if it does."""
    if word >> 25 & 0b111 == 0b111 or word >> 25 & 0b111 == 0b110:
        return f"{_VECTOR} are not supported (compile with -mgeneral-regs-only)"
    if word >> 24 == 0xD4:
        return "exceptions (svc, hvc, smc, hlt) are not supported"
    if word & 0xFFD80000 == 0xD5080000:
        return "the MMU and caches (tlbi, at, dc, ic) are not supported"
    if word & 0x3F200C00 == 0x38200000 or word & 0x3F200000 == 0x08200000:
        return "the atomics beyond single exclusive accesses are not supported"
    if word & 0x7FE0E000 == 0x1AC04000:
        return "crc32 is not supported"
    return None
