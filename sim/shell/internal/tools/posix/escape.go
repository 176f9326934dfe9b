package posix

import "strings"

// NextByte takes one byte from text, which is not empty, and reads an escape such as \n or \033 as one.
// A backslash before any other character is dropped.
func NextByte(text string) (c byte, rest string) {
	if text[0] != '\\' || len(text) == 1 {
		return text[0], text[1:]
	}
	if i := strings.IndexByte("abfnrtv", text[1]); i >= 0 {
		return "\a\b\f\n\r\t\v"[i], text[2:]
	}
	end := 1
	for ; end < min(len(text), 4) && '0' <= text[end] && text[end] <= '7'; end++ {
		c = c<<3 | (text[end] - '0')
	}
	if end == 1 {
		return text[1], text[2:]
	}
	return c, text[end:]
}

// Unescape replaces each escape that [NextByte] knows.
func Unescape(text string) string {
	var plain []byte
	for text != "" {
		var c byte
		c, text = NextByte(text)
		plain = append(plain, c)
	}
	return string(plain)
}
