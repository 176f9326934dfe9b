package tools

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const blanks = " \t"

type ordering struct {
	numeric, human, version, reverse, fold, skipBlanks bool
}

// A sortKey is a part of each line, and how to order it. Fields and characters count
// from 1. A last field or character of zero means the end of the line or of the field.
type sortKey struct {
	ordering
	firstField, firstChar, lastField, lastChar int
}

var keySpec = regexp.MustCompile(`^([1-9]\d*)(?:\.([1-9]\d*))?([bfhnrV]*)(?:,([1-9]\d*)(?:\.(\d+))?([bfhnrV]*))?$`)

func parseSortKeys(specs []string, global ordering) (keys []sortKey, _ error) {
	if len(specs) == 0 {
		specs = []string{"1"}
	}
	for _, spec := range specs {
		parts := keySpec.FindStringSubmatch(spec)
		if parts == nil {
			const format = "the key %s is invalid, or not supported in this lab; use a key such as 2,2n"
			return nil, fmt.Errorf(format, quote(spec))
		}
		number := func(i int) int {
			n, _ := strconv.ParseInt(parts[i], 10, 31)
			return int(n)
		}
		key := sortKey{global, number(1), max(number(2), 1), number(4), number(5)}
		if letters := parts[3] + parts[6]; letters != "" {
			has := func(letter string) bool { return strings.Contains(letters, letter) }
			key.ordering = ordering{
				numeric:    has("n"),
				human:      has("h"),
				version:    has("V"),
				reverse:    has("r"),
				fold:       has("f"),
				skipBlanks: has("b"),
			}
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// of returns a line's key, in a form whose bytes sort in the key's order.
func (k sortKey) of(line, separator string) string {
	start, _ := k.field(line, separator, k.firstField)
	start = min(start+k.firstChar-1, len(line))
	end := len(line)
	if k.lastField > 0 {
		var from int
		from, end = k.field(line, separator, k.lastField)
		if k.lastChar > 0 {
			end = min(from+k.lastChar, len(line))
		}
	}
	text := line[start:max(start, end)]
	if k.fold {
		text = strings.ToUpper(text)
	}
	switch {
	case k.numeric || k.human:
		return numberKey(text, k.human)
	case k.version:
		return versionKey(text)
	}
	return text
}

// field returns where field n starts and ends. With no separator, a field includes the blanks before it.
func (k sortKey) field(line, separator string, n int) (start, end int) {
	for ; n > 0 && start < len(line); n-- {
		start = end
		if separator == "" {
			end = len(line) - len(strings.TrimLeft(line[end:], blanks))
		}
		length := strings.IndexAny(line[end:], cmp.Or(separator, blanks))
		if length < 0 {
			length = len(line) - end
		}
		end += length
		if n > 1 {
			end = min(end+len(separator), len(line))
		}
	}
	if k.skipBlanks {
		start = len(line) - len(strings.TrimLeft(line[start:], blanks))
	}
	return start, end
}

var leadingNumber = regexp.MustCompile(`^[ \t]*(-?\d*\.?\d*)([kKMGTPE]?)`)

// numberKey orders by sign, then by unit, then by value. Text that is not a number counts as zero.
func numberKey(text string, withUnit bool) string {
	parts := leadingNumber.FindStringSubmatch(text)
	value, _ := strconv.ParseFloat(parts[1], 64)
	var unit uint16
	if withUnit && value != 0 {
		unit = uint16(strings.Index(" KMGTPE", strings.ToUpper(parts[2])))
	}
	unit |= 1 << 15
	bits := math.Float64bits(math.Abs(value))
	if value < 0 {
		unit, bits = ^unit, ^bits
	}
	return string(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint16(nil, unit), bits))
}

// versionKey orders runs of digits by value.
// Outside those runs, ~ sorts first, then the end of the text, then letters, then all other characters.
func versionKey(text string) string {
	var key []byte
	for text != "" {
		for ; text != "" && !strings.Contains(digits, text[:1]); text = text[1:] {
			switch c := text[0]; {
			case c == '~':
				key = append(key, 0)
			case 'a' <= c|0x20 && c|0x20 <= 'z':
				key = append(key, 2, c)
			default:
				key = append(key, 3, c)
			}
		}
		rest := strings.TrimLeft(text, digits)
		number := strings.TrimLeft(text[:len(text)-len(rest)], "0")
		key = append(binary.BigEndian.AppendUint32(append(key, 1), uint32(len(number))), number...)
		text = rest
	}
	return string(append(key, 1))
}
