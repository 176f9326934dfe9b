package takeaway

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxLayers is how many times a copy may have been escaped, as in a URL in JSON in JSON.
	maxLayers = 3
	// maxWork limits the work of one download, in bytes compared. That much work takes a few seconds.
	maxWork = 8 << 30
	// scanCost is the cost of decoding and indexing one byte, and searchCost is the cost of starting one search.
	scanCost, searchCost = 32, 64
	// maxShown is the size of the longest base64 text whose content the file describes.
	maxShown = 200
)

var errTooLarge = errors.New("this cluster has too much data to check it all for the values of Secrets")

// pattern is one way to write a secret.
type pattern struct {
	text   string
	secret *secret
	// form describes how text differs from the secret's value. It is empty if they are the same.
	form string
}

// index holds patterns by their first bytes, so that one pass over a text finds the few patterns that the text may
// contain.
type index struct {
	prefixSize int
	patterns   map[string][]pattern
}

// sameSpaces lets a space match the + of a URL, and the line break of a folded line. It changes no offset.
var sameSpaces = strings.NewReplacer("+", " ", "\n", " ")

func (x index) add(p pattern) {
	p.text = sameSpaces.Replace(p.text)
	if len(p.text) >= x.prefixSize {
		prefix := p.text[:x.prefixSize]
		x.patterns[prefix] = append(x.patterns[prefix], p)
	}
}

// candidates returns the patterns whose first bytes are in a text.
func (x index) candidates(text string) (found []pattern) {
	seen := map[string]bool{}
	for i := 0; i+x.prefixSize <= len(text); i++ {
		prefix := text[i : i+x.prefixSize]
		if patterns := x.patterns[prefix]; patterns != nil && !seen[prefix] {
			seen[prefix] = true
			found = append(found, patterns...)
		}
	}
	return found
}

// occurrence is a part of a text that reveals a secret.
type occurrence struct {
	start, end int
	secret     *secret
	// prefix starts the name of the part's variable, and meaning describes it. Both are empty for an exact copy.
	prefix, meaning string
}

// addWork counts work, and reports whether the search may continue.
func (r *redactor) addWork(work int) bool {
	r.work += int64(work)
	return !r.exhausted()
}

// exhausted reports whether the search has reached its limit. If it has, none of its results may be used.
func (r *redactor) exhausted() bool { return r.work > maxWork }

// find returns the parts of a text that hold secrets, in order. They do not overlap.
func (r *redactor) find(s string, isFree bool) []occurrence {
	if len(r.common.patterns)+len(r.distinct.patterns) == 0 || r.exhausted() {
		return nil
	}
	found := r.search(r.distinct, s, maxLayers)
	if isFree {
		found = append(found, r.search(r.common, s, maxLayers)...)
	} else if known := r.secrets[s]; known != nil && known.isPassword && len(s) >= minPassword && !r.names[s] {
		found = append(found, occurrence{end: len(s), secret: known})
	}
	return merge(append(found, r.searchBase64(s)...))
}

// merge joins the occurrences that overlap. If two cover the same text, it keeps the one with the shorter description.
func merge(found []occurrence) (merged []occurrence) {
	slices.SortStableFunc(found, func(a, b occurrence) int {
		return cmp.Or(a.start-b.start, b.end-a.end, len(a.meaning)-len(b.meaning))
	})
	for _, next := range found {
		if len(merged) == 0 || next.start >= merged[len(merged)-1].end {
			merged = append(merged, next)
		} else if last := &merged[len(merged)-1]; next.end > last.end {
			last.end = next.end
			last.prefix = "TEXT_WITH_"
			last.meaning = "a text that contains more than one secret. The first is " + last.secret.meaning
		}
	}
	return merged
}

// search finds the patterns of an index in a text, under up to depth layers of escapes.
func (r *redactor) search(x index, s string, depth int) (found []occurrence) {
	if len(x.patterns) == 0 || len(s) < x.prefixSize || r.exhausted() {
		return nil
	}
	eachDecoding(s, depth, func(d decoded) {
		if !r.addWork(len(d.text) * scanCost) {
			return
		}
		text := sameSpaces.Replace(d.text)
		for _, p := range x.candidates(text) {
			r.addWork(len(text))
			for from := 0; r.addWork(searchCost); {
				skipped := strings.Index(text[from:], p.text)
				if skipped < 0 {
					break
				}
				start := from + skipped
				end := start + len(p.text)
				from = end
				if p.secret.isCommon {
					if !r.addWork(searchCost*scanCost) || !p.standsAlone(d.text[:start], d.text[end:]) {
						continue
					}
				}
				found = append(found, p.occurrenceIn(s, d, start, end))
			}
		}
		found = merge(found)
	})
	return found
}

func (p pattern) occurrenceIn(original string, d decoded, start, end int) occurrence {
	o := occurrence{start: d.originalOffset(start), end: d.originalOffset(end), secret: p.secret}
	if original[o.start:o.end] == p.secret.value {
		return o
	}
	forms := slices.Clone(d.layers)
	if p.form != "" {
		forms = slices.Insert(forms, 0, p.form)
	}
	if len(forms) == 0 {
		forms = []string{"with + or a line break in the place of a space, or the other way round"}
	}
	o.prefix = "ENCODED_"
	o.meaning = p.secret.meaning + ", " + strings.Join(forms, ", and then ")
	return o
}

var (
	// shortFlag matches a flag that takes its value with nothing between them, such as -p.
	shortFlag = regexp.MustCompile(`(^|[\s"'=\[,])-[A-Za-z]$`)
	// passwordLabel matches what comes before a password in a command or a configuration file.
	passwordLabel = regexp.MustCompile(`(?i)(pass|password|passwd|pwd?|secret|token|-p)["']?[=: ]+["']?$`)
)

// standsAlone reports whether a common value is a copy of the secret, judging by the text before and after it.
func (p pattern) standsAlone(before, after string) bool {
	const context = 64
	before = before[max(0, len(before)-context):]
	switch {
	case after != "" && isWordByte(after[0]):
		return false
	case before != "" && isWordByte(before[len(before)-1]):
		return shortFlag.MatchString(before)
	case p.secret.isWord || p.form == inBase64:
		return true
	}
	isWhole := strings.TrimSpace(before) == "" && strings.TrimSpace(after) == ""
	isInURL := strings.HasSuffix(before, ":") && strings.HasPrefix(after, "@")
	if isWhole || isInURL {
		return true
	}
	label, isLabelled := strings.CutSuffix(strings.TrimRight(before, `"' `), ":")
	label = strings.TrimRight(label, `"'`)
	key := label[strings.LastIndexAny(label, "\"' \n{,")+1:]
	return isLabelled && p.secret.keys[key] || passwordLabel.MatchString(before)
}

var (
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/_-]{8,}(\r?\n *[A-Za-z0-9+/_-]+)*={0,2}`)
	restOfKey = regexp.MustCompile(`^[\w.-]{0,253}:`)
)

// searchBase64 finds the base64 texts that have a secret somewhere inside, such as user:password.
func (r *redactor) searchBase64(s string) (found []occurrence) {
	for _, place := range base64Run.FindAllStringIndex(s, -1) {
		start := place[0]
		run := s[place[0]:place[1]]
		if lastLine := strings.LastIndexByte(run, '\n'); lastLine >= 0 && restOfKey.MatchString(s[place[1]:]) {
			run = strings.TrimSpace(run[:lastLine]) // That line starts with the next key of a YAML document.
		}
		if inside := r.search(r.distinct, decodeBase64(run), 1); len(inside) > 0 {
			secret := inside[0].secret
			meaning := r.describeBase64(run, secret)
			found = append(found, occurrence{start, start + len(run), secret, "BASE64_WITH_", meaning})
		}
	}
	return found
}

// describeBase64 shows the text around a secret if it is short, so that the reader can encode it again.
func (r *redactor) describeBase64(run string, secret *secret) string {
	if data, err := base64.StdEncoding.DecodeString(run); err == nil && len(data) <= maxShown && utf8.Valid(data) {
		if inside := r.find(string(data), true); len(inside) == 1 {
			shown := string(data[:inside[0].start]) + "VALUE" + string(data[inside[0].end:])
			meaning := cmp.Or(inside[0].meaning, inside[0].secret.meaning)
			return fmt.Sprintf("the text %q in base64, where VALUE is %s", shown, meaning)
		}
	}
	return "a whole text in base64. One part of that text is " + secret.meaning
}

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "", "\r", "", "\n", "")

// decodeBase64 decodes a run from each of four offsets, because other characters may come before the encoded text.
func decodeBase64(run string) string {
	run = toStandardBase64.Replace(run)
	var data []byte
	for offset := range min(4, len(run)) {
		// The bytes that are decoded before an error are enough.
		data, _ = base64.RawStdEncoding.AppendDecode(data, []byte(run[offset:]))
	}
	return string(data)
}
