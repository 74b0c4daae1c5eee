//go:build !purego

#include "textflag.h"

#define FILL(byte, X, Y) MOVL $byte, AX; VMOVD AX, X; VPBROADCASTB X, Y

// func vectorSkip(text []byte) int
TEXT ·vectorSkip(SB), NOSPLIT, $0-32
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), DX
	SUBQ $33, DX // the last place at which 33 bytes can be read
	XORQ DI, DI  // the place
	XORL R8, R8  // 1 if the byte before it is a backslash
	FILL(0x5c, X8, Y8)   // backslash
	FILL(0x22, X9, Y9)   // quote
	FILL(0x1f, X10, Y10) // the last control character
	FILL(0x6e, X11, Y11) // n
	FILL(0x74, X12, Y12) // t
	FILL(0x72, X13, Y13) // r

block:
	CMPQ DI, DX
	JGT  short
	VMOVDQU (SI)(DI*1), Y0
	VMOVDQU 1(SI)(DI*1), Y1

	// Y2: the next byte completes a common escape.
	VPCMPEQB Y1, Y9, Y2
	VPCMPEQB Y1, Y11, Y3
	VPCMPEQB Y1, Y12, Y4
	VPCMPEQB Y1, Y13, Y5
	VPOR     Y3, Y2, Y2
	VPOR     Y5, Y4, Y4
	VPOR     Y4, Y2, Y2

	// AX: control characters, and backslashes that start another escape.
	VPCMPEQB  Y0, Y8, Y3
	VPANDN    Y3, Y2, Y2
	VPMINUB   Y0, Y10, Y4
	VPCMPEQB  Y0, Y4, Y4
	VPOR      Y4, Y2, Y2
	VPMOVMSKB Y2, AX

	// BX: quotes that follow no backslash. A pair of backslashes has stopped us before it.
	VPCMPEQB  Y0, Y9, Y5
	VPMOVMSKB Y5, BX
	VPMOVMSKB Y3, CX
	LEAL      (R8)(CX*2), R9
	NOTL      R9
	ANDL      R9, BX
	ORL       BX, AX
	JNZ       found
	SHRL      $31, CX
	MOVL      CX, R8
	ADDQ      $32, DI
	JMP       block

found:
	BSFL AX, AX
	ADDQ AX, DI
	XORL R8, R8

short:
	SUBQ R8, DI // never stop inside an escape
	MOVQ DI, ret+24(FP)
	VZEROUPPER
	RET

// KEEP stores the low eight bytes of X, less those whose bits are set in BL, and moves BX on to the next eight.
#define KEEP(X) \
	MOVBLZX BX, CX \
	VMOVQ   (R11)(CX*8), X3 \
	VPSHUFB X3, X, X3 \
	VMOVQ   X3, (DI)(R8*1) \
	POPCNTL CX, CX \
	ADDQ    $8, R8 \
	SUBQ    CX, R8 \
	SHRL    $8, BX

// MEANS adds to Y2 the character that a letter in Y1 stands for.
#define MEANS(letter, character) VPCMPEQB Y1, letter, Y3; VPAND Y3, character, Y3; VPOR Y3, Y2, Y2

// func vectorUnquote(dst, raw []byte) (written, read int)
TEXT ·vectorUnquote(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ raw_base+24(FP), SI
	MOVQ raw_len+32(FP), DX
	LEAQ ·unescaped(SB), R10
	LEAQ ·keepShuffles(SB), R11
	SUBQ $33, DX
	XORQ R8, R8 // written
	XORQ R9, R9 // read
	FILL(0x5c, X8, Y8)   // backslash
	FILL(0x22, X9, Y9)   // quote
	FILL(0x6e, X10, Y10) // n
	FILL(0x0a, X11, Y11)
	FILL(0x74, X12, Y12) // t
	FILL(0x09, X13, Y13)
	FILL(0x72, X6, Y6)   // r
	FILL(0x0d, X7, Y7)
	VPXOR Y5, Y5, Y5

block:
	CMPQ      R9, DX
	JGT       done
	VMOVDQU   (SI)(R9*1), Y0
	VMOVDQU   1(SI)(R9*1), Y1
	VPCMPEQB  Y0, Y8, Y4
	VPMOVMSKB Y4, AX // backslashes

	// Y2: what a backslash at each place would stand for, or 0 if that is no common escape.
	VPXOR Y2, Y2, Y2
	MEANS(Y9, Y9)
	MEANS(Y10, Y11)
	MEANS(Y12, Y13)
	MEANS(Y6, Y7)
	VPCMPEQB  Y2, Y5, Y3
	VPMOVMSKB Y3, BX
	TESTL     AX, BX
	JNZ       rare

	// Each backslash becomes its character, and the byte after it is left out.
	VPBLENDVB    Y4, Y2, Y0, Y0
	LEAL         (AX)(AX*1), BX
	VEXTRACTI128 $1, Y0, X1
	KEEP(X0)
	VPSRLDQ      $8, X0, X0
	KEEP(X0)
	KEEP(X1)
	VPSRLDQ      $8, X1, X1
	KEEP(X1)
	SHRL         $31, AX
	LEAQ         32(R9)(AX*1), R9
	JMP          block

rare: // so only up to the first escape of this block
	VMOVDQU Y0, (DI)(R8*1)
	BSFL    AX, AX
	ADDQ    AX, R8
	ADDQ    AX, R9
	MOVBLZX 1(SI)(R9*1), BX
	MOVBLZX (R10)(BX*1), BX
	TESTL   BX, BX
	JZ      done
	MOVB    BX, (DI)(R8*1)
	INCQ    R8
	ADDQ    $2, R9
	JMP     block

done:
	MOVQ R8, written+48(FP)
	MOVQ R9, read+56(FP)
	VZEROUPPER
	RET
