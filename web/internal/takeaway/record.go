package takeaway

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"oplab/internal/cluster/object"
)

const (
	// minDistinct is the shortest length at which a value is unlikely to appear anywhere by chance.
	minDistinct = 6
	// minPassword is the shortest length at which a field is unlikely to equal a password by chance.
	minPassword = 4
	inBase64    = "in base64"
)

var (
	// secretName matches the name of a key in a Secret, or of a Helm value, that suggests a secret.
	secretName = regexp.MustCompile(
		`(?i)pass|pwd|pw$|(^|[._-])pin$|secret|token|credential|private|(^|[a-z][._-]?)key$|auth$|dsn|salt`)
	// descriptiveKey matches the keys of public values that are often stored next to a password.
	descriptiveKey = regexp.MustCompile(`(?i)(user|username|host|port|dbname|database|namespace|^kind|^apiVersion)$`)
	// assignment, setting and urlPassword find a secret inside a longer value, such as a configuration file.
	assignment  = regexp.MustCompile(`([\w.-]+)["']?[ \t]*[=:][ \t]*["']?([^\s"'&,;]+)`)
	setting     = regexp.MustCompile(`(?m)^(?:export )?([\w.-]+) *= *["']?([^=\s].*?)["']?\r?$`)
	urlPassword = regexp.MustCompile(`://[^\s:/@]*:([^\s/]+)@`)
	letters     = regexp.MustCompile(`[A-Za-z]+`)
	imageField  = regexp.MustCompile(`"image":"([^"]+)"`)
)

// secret is a value that must not be in the file.
type secret struct {
	source
	value string
	// isPassword is true if its key suggests a secret.
	isPassword bool
	// isCommon is true if the value may appear by chance. If isWord is also true, every whole word that equals the
	// value still counts as a copy.
	isCommon, isWord bool
	// keys holds the keys after which a saved manifest has the value as plain text.
	keys map[string]bool
}

// recordNames records the names and words by which objects refer to each other.
func (r *redactor) recordNames(o *object.Object) {
	r.names[o.Name] = true
	sources := append(sortedKeys(mapAt(o.Fields(), "data")), o.Name, o.Resource.String())
	for key, value := range o.Labels {
		r.names[key] = true
		if letters.FindString(value) == value {
			r.names[value] = true
		}
	}
	for _, image := range imageField.FindAllSubmatch(o.JSON, -1) {
		sources = append(sources, string(image[1]))
	}
	for _, source := range sources {
		for _, name := range letters.FindAllString(source, -1) {
			r.names[name] = true
		}
	}
}

func (r *redactor) recordSecret(o *object.Object) {
	data := object.As[corev1.Secret](o).Data
	for _, key := range sortedKeys(data) {
		if isGenerated(o) && descriptiveKey.MatchString(key) {
			continue
		}
		from := secretSource(o, key)
		value := string(data[key])
		r.variable(from) // Naming the variable now gives a Secret's key the name without a number.
		r.record(from, value, secretName.MatchString(key))
		if !isGenerated(o) {
			r.recordFields(from, value)
		}
	}
}

// record records a secret, and the passwords inside it.
func (r *redactor) record(from source, value string, isPassword bool) {
	whole := secret{source: from, value: strings.TrimSpace(value), isPassword: isPassword}
	if whole.value != value {
		whole.source = from.derived("PART_OF_", from.meaning+", without the spaces and line breaks at its ends", "")
	}
	// Search for the base64 form even if the value itself is too short to search for, or is short and ends in a line
	// break.
	if known := r.add(whole); value != "" && (known == nil || known.isCommon && whole.value != value) {
		encoded := base64.StdEncoding.EncodeToString([]byte(value))
		r.common.add(pattern{encoded, &secret{source: from, value: value, isCommon: true}, inBase64})
	}
	r.recordPasswords(from, value)
}

// innerSecret returns a secret that is inside another value.
func innerSecret(from source, name, value string, isPassword bool) secret {
	from = from.derived("PART_OF_", name+" inside "+from.meaning, value)
	return secret{source: from, value: value, isPassword: isPassword, isWord: len(value) >= minDistinct}
}

// recordPasswords records the passwords in a URL, in a configuration file or in JSON.
func (r *redactor) recordPasswords(from source, value string) {
	for _, found := range urlPassword.FindAllStringSubmatch(value, -1) {
		r.add(innerSecret(from, "the password of the URL", found[1], true))
	}
	eachField(value, func(name, written string) {
		if secretName.MatchString(name) {
			r.add(innerSecret(from, "the field "+name, written, true))
		}
	})
	for _, found := range assignment.FindAllStringSubmatch(value, -1) {
		// Base64 can end in "pw==", which is padding and not an assignment.
		if secretName.MatchString(found[1]) && found[2] != "=" {
			r.add(innerSecret(from, "the first word of the field "+found[1], found[2], true))
		}
	}
}

// recordFields records the fields of a document that is stored in a Secret, whatever their names are.
func (r *redactor) recordFields(from source, value string) {
	eachField(value, func(name, written string) {
		if !descriptiveKey.MatchString(name) {
			field := innerSecret(from, "the field "+name, written, false)
			field.isCommon = letters.FindString(written) == written // It may be a keyword, such as Always.
			r.add(field)
		}
	})
}

// eachField visits the strings and numbers of a text that is JSON, YAML, or lines of the form name=value.
func eachField(text string, visit func(name, value string)) {
	for _, found := range setting.FindAllStringSubmatch(text, -1) {
		visit(found[1], found[2])
	}
	var document any
	if !strings.ContainsAny(text, ":[") || yaml.Unmarshal([]byte(text), &document) != nil {
		return
	}
	eachLeaf(nil, document, func(path valuePath, leaf any) {
		if written, isScalar := scalarText(leaf); isScalar {
			visit(fmt.Sprint(path[len(path)-1]), strings.TrimSpace(written))
		}
	})
}

// add indexes the ways to write a secret, and returns the recorded secret with that value. It returns nil for a value
// that is too trivial to be a secret, such as "true".
func (r *redactor) add(s secret) *secret {
	isTrivial := s.value == "true" || s.value == "false" || len(s.value) < 3 && !s.isPassword
	if s.value == "" || isTrivial {
		return nil
	}
	s.isWord = s.isPassword || s.isWord && !r.names[s.value]
	if known := r.secrets[s.value]; known != nil {
		known.isPassword = known.isPassword || s.isPassword
		known.isWord = known.isWord || s.isWord
		// A Secret's own key is a better name than a part of another value.
		if strings.HasPrefix(s.label, "SECRET/") && !strings.HasPrefix(known.label, "SECRET/") {
			known.source = s.source
		}
		if known.isCommon && !s.isCommon && r.isDistinct(s.value) {
			known.isCommon = false
			r.addPatterns(known)
		}
		return known
	}
	s.isCommon = s.isCommon || !r.isDistinct(s.value)
	s.keys = map[string]bool{}
	r.secrets[s.value] = &s
	r.addPatterns(&s)
	return &s
}

func (r *redactor) isDistinct(value string) bool { return len(value) >= minDistinct && !r.names[value] }

func (r *redactor) addPatterns(s *secret) {
	patterns := r.common
	if !s.isCommon {
		patterns = r.distinct
		digits := hex.EncodeToString([]byte(s.value))
		patterns.add(pattern{digits, s, "in hexadecimal"})
		patterns.add(pattern{strings.ToUpper(digits), s, "in hexadecimal"})
	}
	patterns.add(pattern{s.value, s, ""})
	patterns.add(pattern{base64.StdEncoding.EncodeToString([]byte(s.value)), s, inBase64})
	// Removing these escapes from a text also removes the escapes that are part of the value itself.
	if d, changed := (decoded{text: s.value}).decode(urlEncoding); changed {
		patterns.add(pattern{d.text, s, "with its URL encoding removed"})
	}
	if d, changed := (decoded{text: s.value}).decode(quoting); changed {
		patterns.add(pattern{d.text, s, "with its own indentation removed"})
	}
}
