package sed

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"oplab/sim/shell/internal/tools/posix"
)

// A substitution is an s command.
type substitution struct {
	pattern       *regexp.Regexp
	replacement   []piece
	occurrence    int
	global, print bool
}

// A piece of a replacement is text, or a group of the match, or a change of case such as \U.
type piece struct {
	text     string
	group    int
	isGroup  bool
	caseMode byte
}

func (p *parser) substitution() (*substitution, error) {
	unterminated := errors.New("unterminated `s' command")
	if p.rest == "" {
		return nil, unterminated
	}
	delimiter := p.next()
	pattern, patternClosed := p.pattern(delimiter)
	replacement, closed := p.escaped(delimiter)
	if !patternClosed || !closed {
		return nil, unterminated
	}
	s := &substitution{replacement: parseReplacement(replacement), occurrence: 1}
	ignoreCase := false
	for !p.atEnd() {
		if n, found := p.number(); found {
			s.occurrence = n
			if n == 0 {
				return nil, errors.New("number option to `s' command may not be zero")
			}
			continue
		}
		switch flag := p.next(); flag {
		case 'g':
			s.global = true
		case 'p':
			s.print = true
		case 'i', 'I':
			ignoreCase = true
		case 'e', 'm', 'M', 'w':
			return nil, fmt.Errorf("the `%c' option to `s' is not supported in this lab; use g, i or p", flag)
		default:
			return nil, errors.New("unknown option to `s'")
		}
	}
	var err error
	s.pattern, err = p.compile(pattern, ignoreCase)
	for _, piece := range s.replacement {
		if s.pattern != nil && piece.group > s.pattern.NumSubexp() {
			return nil, fmt.Errorf("invalid reference \\%d on `s' command's RHS", piece.group)
		}
	}
	return s, err
}

var replacementToken = regexp.MustCompile(`(?s)&|\\x[[:xdigit:]]{2}|\\.|[^&\\]+`)

func parseReplacement(text string) (pieces []piece) {
	for _, token := range replacementToken.FindAllString(text, -1) {
		switch {
		case token == "&":
			pieces = append(pieces, piece{isGroup: true})
		case token[0] != '\\':
			pieces = append(pieces, piece{text: token})
		case '0' <= token[1] && token[1] <= '9':
			pieces = append(pieces, piece{isGroup: true, group: int(token[1] - '0')})
		case strings.Contains("ULEul", token[1:2]):
			pieces = append(pieces, piece{caseMode: token[1]})
		case token[1] == 'x' && len(token) > 2:
			c, _ := strconv.ParseUint(token[2:], 16, 8)
			pieces = append(pieces, piece{text: string([]byte{byte(c)})})
		default:
			pieces = append(pieces, piece{text: posix.Unescape(token)})
		}
	}
	return pieces
}

// apply returns text with its matches of pattern replaced, and whether there were any.
func (s *substitution) apply(pattern *regexp.Regexp, text string) (string, bool) {
	wanted := s.occurrence
	if s.global {
		wanted = -1
	}
	matches := pattern.FindAllStringSubmatchIndex(text, wanted)
	if len(matches) < s.occurrence {
		return text, false
	}
	var result strings.Builder
	done := 0
	for _, match := range matches[s.occurrence-1:] {
		result.WriteString(text[done:match[0]])
		s.expand(&result, text, match)
		done = match[1]
	}
	result.WriteString(text[done:])
	return result.String(), true
}

func (s *substitution) expand(result *strings.Builder, text string, match []int) {
	// \U and \L last until \E. \u and \l change one character.
	var lasting, once byte
	for _, piece := range s.replacement {
		part := piece.text
		switch at := 2 * piece.group; {
		case piece.caseMode == 'u' || piece.caseMode == 'l':
			once = piece.caseMode
		case piece.caseMode != 0:
			lasting = piece.caseMode
		case piece.isGroup && at < len(match) && match[at] >= 0:
			part = text[match[at]:match[at+1]]
		}
		part = inCase(lasting, part)
		if part != "" && once != 0 {
			_, size := utf8.DecodeRuneInString(part)
			part = inCase(once, part[:size]) + part[size:]
			once = 0
		}
		result.WriteString(part)
	}
}

func inCase(mode byte, text string) string {
	switch mode {
	case 'U', 'u':
		return strings.ToUpper(text)
	case 'L', 'l':
		return strings.ToLower(text)
	}
	return text
}
