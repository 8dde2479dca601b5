#include "textflag.h"

// SPREAD fills a vector with the low byte of AX.
#define SPREAD(half, whole) \
	VMOVD        AX, half; \
	VPBROADCASTB half, whole

// COMPARE sets a bit of DX for each of the 32 places from AX on at which all three bytes are right.
#define COMPARE \
	VPOR      (R8)(AX*1), Y3, Y4;  \
	VPOR      (R9)(AX*1), Y3, Y5;  \
	VPOR      (R10)(AX*1), Y3, Y6; \
	VPCMPEQB  Y0, Y4, Y4;          \
	VPCMPEQB  Y1, Y5, Y5;          \
	VPCMPEQB  Y2, Y6, Y6;          \
	VPAND     Y5, Y4, Y4;          \
	VPAND     Y6, Y4, Y4;          \
	VPMOVMSKB Y4, DX;              \
	TESTL     DX, DX

// func indexOfTriple(a, b, c string, x, y, z byte) int
TEXT ·indexOfTriple(SB), NOSPLIT, $0-64
	MOVBLZX x+48(FP), AX
	SPREAD(X0, Y0)
	MOVBLZX y+49(FP), AX
	SPREAD(X1, Y1)
	MOVBLZX z+50(FP), AX
	SPREAD(X2, Y2)
	MOVL    $0x20, AX // caseBit
	SPREAD(X3, Y3)

	MOVQ a_base+0(FP), R8
	MOVQ b_base+16(FP), R9
	MOVQ c_base+32(FP), R10
	MOVQ a_len+8(FP), CX
	SUBQ $32, CX // CX is where the last vector starts.
	XORL AX, AX

	PCALIGN $64

next:
	COMPARE
	JNZ  found
	ADDQ $32, AX
	CMPQ AX, CX
	JLT  next

	// The last vector overlaps the one before, so that nothing past the end is read.
	MOVQ CX, AX
	COMPARE
	JNZ  found
	MOVQ $-1, ret+56(FP)
	VZEROUPPER
	RET

found:
	BSFL DX, DX
	ADDQ DX, AX
	MOVQ AX, ret+56(FP)
	VZEROUPPER
	RET
