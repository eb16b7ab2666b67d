package main

import (
	"fmt"
	"strings"
)

// goExpressions gives each operation in Go: %[1]s is its constant, then come
// its vectors, integers and addresses.
var goExpressions = map[string]string{
	"const": "float32(%[1]s)", "intConst": "int32(%[1]s)", "lane": "float32(%[1]s)", "splat": "int32(%[2]s)",
	"times": "%[2]s * %[1]s", "product": "%[2]s * %[3]s", "address": "%[2]s", "copy": "%[2]s", "reverse": "%[2]s",
	"load": "*(*float32)(%[2]s)", "broadcast": "*(*float32)(%[2]s)", "loadBytes": "int32(*(*uint8)(%[2]s))",
	"add": "%[2]s + %[3]s", "sub": "%[2]s - %[3]s", "mul": "%[2]s * %[3]s", "div": "%[2]s / %[3]s",
	"min": "min(%[2]s, %[3]s)", "max": "max(%[2]s, %[3]s)", "sqrt": "sqrt(%[2]s)",
	"mulAdd": "%[2]s + %[3]s*%[4]s", "mulSub": "%[2]s - %[3]s*%[4]s",
	"truncate": "int32(%[2]s)", "float": "float32(%[2]s)",
	"intAdd": "%[2]s + %[3]s", "intMul": "%[2]s * %[3]s", "and": "%[2]s & %[3]s",
	"intMin": "min(%[2]s, %[3]s)", "intMax": "max(%[2]s, %[3]s)",
	"shiftLeft": "%[2]s << %[1]s", "shiftRight": "int32(uint32(%[2]s) >> %[1]s)",
}

var goStatements = map[string]string{
	"store": "*(*float32)(%[3]s) = %[2]s", "storeSum": "*(*float32)(%[3]s) = %[2]s",
	"storeWords": "*(*uint16)(%[3]s) = uint16(%[2]s)",
	"set":        "%[2]s = %[3]s", "accumulate": "%[2]s += %[3]s * %[4]s",
	"transpose": "transposeBlock(%[4]s, %[2]s, %[5]s, %[3]s)",
}

func goName[T ~int](value T) string { return fmt.Sprint("v", value) }

func goAddress(p Ptr) string {
	var terms []string
	if p.index != 0 {
		terms = append(terms, fmt.Sprintf("%d*%s", p.size, goName(p.index)))
	}
	if offset := p.offset + p.vectors; offset != 0 {
		terms = append(terms, fmt.Sprint(p.size*offset))
	}
	if len(terms) == 0 {
		return goName(p.base)
	}
	return fmt.Sprintf("unsafe.Add(%s, %s)", goName(p.base), strings.Join(terms, "+"))
}

func goLine(in instruction) string {
	operands := []any{fmt.Sprint(in.constant)}
	for _, v := range in.args {
		operands = append(operands, goName(v))
	}
	for _, i := range in.ints {
		operands = append(operands, goName(i))
	}
	for _, p := range in.ptrs {
		operands = append(operands, goAddress(p))
	}
	dst := goName(in.dst)
	switch in.op {
	case "slice":
		return fmt.Sprintf("%s := unsafe.Pointer(&%s[0])", dst, in.name)
	case "count", "scalar":
		return dst + " := " + in.name
	case "loop":
		return fmt.Sprintf("for %[1]s := 0; %[1]s < %[2]s; %[1]s += %[3]g {", dst, operands[1], max(1, in.constant))
	case "end":
		return "}"
	case "gather":
		return fmt.Sprintf("%s := *(*float32)(unsafe.Add(%s, 4*int(%s)))", dst, operands[2], operands[1])
	case "gatherInts":
		return fmt.Sprintf("%s := loadInt(unsafe.Add(%s, %d*int(%s)))", dst, operands[2], in.ptrs[0].size, operands[1])
	}
	if format, ok := goStatements[in.op]; ok {
		return fmt.Sprintf(format, operands...)
	}
	return dst + " := " + fmt.Sprintf(goExpressions[in.op], operands...)
}

// twin returns the kernel as one-lane Go. The wrapper has checked its bounds,
// so the race detector need not slow it thirtyfold by checking each access.
func (k *Kernel) twin() string {
	lines := []string{"//go:norace", "//go:nocheckptr", fmt.Sprintf("func %s(%s) {", k.routine("Go"), k.signature())}
	for _, in := range k.code {
		lines = append(lines, goLine(in))
	}
	return strings.Join(lines, "\n") + "\n}\n\n"
}
