"""The table of instruction forms, and the edge operands that each is given."""

import struct
from dataclasses import dataclass
from itertools import product


def bits(code, *numbers):
    return [int.from_bytes(struct.pack(code, number), "little") for number in numbers]


def integers(width):
    top = 1 << width
    mixed = [0x9E3779B97F4A7C15 % top, 0x243F6A8885A308D3 % top, 0x1000001 % top]
    return [0, 1, 2, 7, 127, 128, top // 2 - 1, top // 2, top // 2 + 1, top - 3, top - 1, *mixed]


def signed(magnitudes, width):
    return magnitudes + [value | 1 << (width - 1) for value in magnitudes]


ORDINARY = [0, 0.3, 0.5, 1, 1.5, 2.5, 3.1, 127.5, 255.5, 65519.9, 2.0**31, 2.0**32, 2.0**63, 1e-7]
OPERANDS = {
    "pred": [0, 1],
    "count": [0, 1, 4, 15, 16, 31, 32, 33, 63, 64, 255],
    "bit": [0, 1, 5, 30, 31],
    "offset": [0, 1, 2, 9, 0xFFFFFFFF, 0xFFFFFFFD],
    "selector": [0x3210, 0x0123, 0x7654, 0x5140, 0xBA98, 0xFC81, 0x12346, 7],
    "angle": signed(bits("f", 0, 1e-3, 0.5, 1, 1.5707964, 3, 3.1415927), 32),
    "exponent": signed(
        bits("f", 0, 1e-40, 0.3, 0.5, 1, 20.7, 126.5, 128, 140, 1e9, float("inf")), 32
    ),
    "f16": signed([0, 1, 0x3FF, 0x400, 0x3555, 0x3800, 0x3C01, 0x4100, 0x7BFF, 0x7C00], 16)
    + [0x7E01],
    "bf16": signed([0, 1, 0x7F, 0x80, 0x3EAB, 0x3F00, 0x3F81, 0x4020, 0x7F7F, 0x7F80], 16)
    + [0x7FC1],
    "f32": signed(bits("f", *ORDINARY, float("inf")) + [1, 0x7FFFFF, 0x800000, 0x7F7FFFFF], 32)
    + [0x7FC00001],
    "f64": signed(bits("d", *ORDINARY, float("inf"), 1e-40, 1e300) + [1, (0x7FF << 52) - 1], 64)
    + [0x7FF8000000000001],
}
for packed in ("f16", "bf16"):
    halves = OPERANDS[packed]
    OPERANDS[packed + "x2"] = [
        a << 16 | b for a, b in zip(halves, halves[7:] + halves[:7], strict=True)
    ]
for kind, width in product("bus", (8, 16, 32, 64)):
    OPERANDS[f"{kind}{width}"] = integers(width)
    # What a division by zero gives is the machine's business.
    OPERANDS[f"divisor{width}"] = integers(width)[1:]


@dataclass(frozen=True)
class Form:
    name: str
    result: str
    sources: tuple[str, ...]
    # An approximate instruction may be off by this much of the result, plus this much.
    relative: float = 0
    absolute: float = 0
    # For a form that takes more than `name d, a, b`.
    ptx: str = ""


def expand(pattern):
    """Each spelling of `add.{rn,rz}{,.ftz}`."""
    pieces = [piece.split(",") for piece in pattern.replace("}", "{").split("{")]
    return ["".join(choice) for choice in product(*pieces)]


def same(pattern, count, **bound):
    """Forms whose operands and result all have the type that the name ends in."""
    for name in expand(pattern):
        kind = name.rsplit(".", 1)[1]
        yield Form(name, kind, (kind,) * count, **bound)


def mixed(pattern, result, *sources, **rest):
    """`T` stands for the type that the name ends in, `R` for the one before, `W` for twice `T`."""
    for name in expand(pattern):
        *_, before, kind = name.split(".")
        names = {"T": kind, "R": before, "D": f"divisor{kind[1:]}"}
        if kind[1:].isdigit():
            names["W"] = f"{kind[0]}{2 * int(kind[1:])}"
        yield Form(name, names.get(result, result), tuple(names.get(s, s) for s in sources), **rest)


def integer_forms():
    every = "{u,s}{16,32,64}"
    yield from same("{add,sub,mul.lo,mul.hi,min,max}." + every, 2)
    yield from same("{add.sat,sub.sat,min.relu,max.relu}.s32", 2)
    yield from same("{mad.lo,mad.hi,sad}." + every, 3)
    yield from same("mad.hi.sat.s32", 3)
    yield from same("{neg,abs}.s{16,32,64}", 1)
    yield from same("mul24.{lo,hi}.{u,s}32", 2)
    yield from same("mad24.{lo,hi}.{u,s}32", 3)
    yield from same("{dp4a,dp2a.lo,dp2a.hi}.{u,s}32.{u,s}32", 3)
    yield from mixed("{div,rem}." + every, "T", "T", "D")
    yield from mixed("mul.wide.{u,s}{16,32}", "W", "T", "T")
    yield from mixed("mad.wide.{u,s}{16,32}", "W", "T", "T", "W")
    for kind, operation in product(("u32", "u64"), ("add", "sub")):
        chain = f"{operation}.cc.{kind} %0, %1, %2; {operation}c.cc.{kind} %0, %2, %3;"
        yield Form(
            f"{operation}c.{kind}",
            kind,
            (kind,) * 3,
            ptx=f"{chain} {operation}c.{kind} %0, %0, %1;",
        )
    chain = "mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, %0;"
    yield Form("madc.u32", "u32", ("u32",) * 3, ptx=chain)


def bit_forms():
    yield from same("{and,or,xor}.b{16,32,64}", 2)
    yield from same("{not,cnot}.b{16,32,64}", 1)
    yield from same("brev.b{32,64}", 1)
    yield from mixed("{popc,clz}.b{32,64}", "u32", "T")
    yield from mixed("bfind{,.shiftamt}.{u,s}{32,64}", "u32", "T")
    yield from mixed("{shl.b,shr.u,shr.s}{16,32,64}", "T", "T", "count")
    yield from mixed("shf.{l,r}.{wrap,clamp}.b32", "T", "T", "T", "count")
    yield from mixed("bfe.{u,s}{32,64}", "T", "T", "count", "count")
    yield from mixed("bfi.b{32,64}", "T", "T", "T", "count", "count")
    yield from mixed("bmsk.{wrap,clamp}.b32", "T", "count", "count")
    yield from mixed("szext.{wrap,clamp}.{u,s}32", "T", "T", "count")
    yield from mixed("fns.b32", "T", "T", "bit", "offset")
    for name in expand("prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}"):
        yield Form(name, "b32", ("b32", "b32", "selector"))
    for table in ("0x96", "0xE8", "0x1B"):
        yield Form(f"lop3.{table}", "b32", ("b32",) * 3, ptx=f"lop3.b32 %0, %1, %2, %3, {table};")


def float_forms():
    rounded = ".{rn,rz,rm,rp}{.f32,.ftz.f32,.f64}"
    yield from same("{add,sub,mul,div}" + rounded, 2)
    yield from same("fma" + rounded, 3)
    yield from same("{sqrt,rcp}" + rounded, 1)
    yield from same("{add,mul}.rn.sat.{f32,f16}", 2)
    yield from same("fma.rn.{sat.f32,relu.f16,relu.bf16,ftz.f16}", 3)
    yield from same("{min,max}.{f32,ftz.f32,NaN.f32,f64,f16,NaN.f16,f16x2,bf16}", 2)
    yield from same("{neg,abs}.{f32,ftz.f32,f64,f16,bf16,f16x2}", 1)
    yield from same("copysign.f{32,64}", 2)
    yield from same("{add,sub,mul}.rn.{f16,ftz.f16,f16x2,bf16,bf16x2}", 2)
    yield from same("fma.rn.{f16,f16x2,bf16,bf16x2}", 3)


def approximate_forms():
    """The bounds are the PTX manual's, plus the CPU's own rounding."""
    ulp, tiny = 2.0**-23, 2.0**-147
    yield from same("{rcp,sqrt,rsqrt}.approx{,.ftz}.f32", 1, relative=2.5 * ulp, absolute=tiny)
    yield from same("div.{approx,full}{,.ftz}.f32", 2, relative=2.5 * ulp, absolute=tiny)
    yield from mixed("ex2.approx{,.ftz}.f32", "T", "exponent", relative=3 * ulp, absolute=tiny)
    yield from same("lg2.approx{,.ftz}.f32", 1, relative=2.0**-22, absolute=2.0**-22)
    yield from mixed("{sin,cos}.approx{,.ftz}.f32", "T", "angle", absolute=2.0**-20.5)
    yield from same("tanh.approx.f32", 1, relative=2.0**-11)
    yield from same("{rcp,rsqrt}.approx.ftz.f64", 1, relative=2.0**-19)
    yield from same("rsqrt.approx.f64", 1, relative=2.0**-50)


def comparison_forms():
    yield from mixed("setp.{eq,ne,lt,le,gt,ge}.{u32,s32,s16,s64,f32,f64,f16}", "pred", "T", "T")
    yield from mixed("setp.{equ,neu,ltu,leu,gtu,geu,num,nan}.{f32,ftz.f32,bf16}", "pred", "T", "T")
    yield from mixed("setp.{lo,ls,hi,hs}.u64", "pred", "T", "T")
    yield from mixed("set.lt.{u32,f32}.{s32,f32,f64}", "R", "T", "T")
    yield from mixed("set.gtu.{f16.f16,f16x2.f16x2,u32.f16x2,bf16x2.bf16x2}", "R", "T", "T")
    yield from mixed("slct.u16.{s32,f32}", "R", "R", "R", "T")
    classes = "{finite,infinite,number,notanumber,normal,subnormal}"
    yield from mixed(f"testp.{classes}.f{{32,64}}", "pred", "T")


def conversion_forms():
    whole = "{u,s}{8,16,32,64}"
    yield from mixed(f"cvt.{whole}.{whole}", "R", "T")
    narrowing = ("{u8,s8,u16}.{s16,u32,s32,s64}", "{u32,s32}.{u64,s64}", "u{32,64}.s32", "s64.u64")
    for pairs in (*narrowing, "s32.u32", "u64.s64"):
        yield from mixed("cvt.sat." + pairs, "R", "T")
    yield from mixed(f"cvt.{{rni,rzi,rmi,rpi}}.{whole}.{{f32,f64}}", "R", "T")
    yield from mixed("cvt.{rni,rmi}.{u,s}{16,32,64}.{f16,bf16}", "R", "T")
    yield from mixed("cvt.rpi.ftz.s32.f32", "R", "T")
    yield from mixed("cvt.{rn,rz,rm,rp}.{f16,f32,f64}.{u,s}{16,32,64}", "R", "T")
    yield from mixed(
        "cvt.{rn,rz,rm,rp}.{bf16.s32,f32.f64,f16.f32,f16.f64,bf16.f32,bf16.f64}", "R", "T"
    )
    yield from mixed("cvt.{rni,rzi,rmi,rpi}.{f32.f32,ftz.f32.f32,f64.f64,f16.f16}", "R", "T")
    yield from mixed("cvt.{f64.f32,ftz.f64.f32,f32.f16,f64.f16,f32.bf16,rn.ftz.f32.f64}", "R", "T")
    yield from mixed("cvt.{sat.f32.f32,ftz.f32.f32,sat.f64.f64,rn.relu.f16.f32}", "R", "T")
    yield from mixed("cvt.{rn,rz}.{f16x2,bf16x2}.f32", "R", "T", "T")


FORMS = [
    *integer_forms(),
    *bit_forms(),
    *float_forms(),
    *approximate_forms(),
    *comparison_forms(),
    *conversion_forms(),
]
