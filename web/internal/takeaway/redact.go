package takeaway

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"oplab/internal/object"
)

const (
	// minDistinct is the length from which a value is unlikely to appear anywhere by chance.
	minDistinct = 6
	// minPassword is the length from which a field is unlikely to equal a password by chance.
	minPassword = 4
	// maxSearched bounds the work of one download, in bytes searched. It takes a few seconds.
	maxSearched = 8 << 30
	// searchCost is what one search counts for besides its bytes.
	searchCost = 64
)

var errTooLarge = errors.New("this cluster has too much data to check it all for the values of Secrets")

var (
	// secretName matches the name of a key, a variable or a Helm value that suggests a secret.
	secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|private|(^|[a-z][._-]?)key$|auth$|dsn|salt`)
	// descriptiveKey matches the keys under which operators repeat public facts beside a password.
	descriptiveKey = regexp.MustCompile(`(?i)(user|username|host|port|dbname|database|namespace)$`)
	// assignment and urlPassword find a secret inside a longer value, such as a configuration file.
	assignment  = regexp.MustCompile(`([\w.-]+)["']?[ \t]*[=:][ \t]*["']?([^\s"'&,;]+)`)
	urlPassword = regexp.MustCompile(`://[^\s:/@]*:([^\s/]+)@`)
	base64Run   = regexp.MustCompile(`[A-Za-z0-9+/_-]{8,}(\r?\n *[A-Za-z0-9+/_-]+)*={0,2}`)
	word        = regexp.MustCompile(`[\w-]+`)
	notInName   = regexp.MustCompile(`[^A-Z0-9]+`)
)

// freeText lists the fields that hold text which Kubernetes does not interpret.
var freeText = []string{"annotations", "args", "binaryData", "command", "data", "value"}

// redactor replaces the values of Secrets with named placeholders, wherever they have been copied.
//
// A distinct value is replaced in every string. A common one, which is short or is also a name in the cluster, such as
// "root" or "postgres", is replaced only in free text. Replacing a name or an image would break the manifest, and
// would tell the reader what the value is.
type redactor struct {
	distinct []secretValue
	sorted   bool
	// common maps each common value to its placeholder. passwords does so for those whose key suggests a secret.
	common, passwords map[string]string
	// names holds the names in the cluster, and the words in them.
	names map[string]bool
	// variables maps what each placeholder stands for to its name, and taken holds those names.
	variables map[string]string
	taken     map[string]bool
	searched  int64
}

// secretValue is one way to write a secret.
type secretValue struct{ text, variable string }

func newRedactor(in *inventory) *redactor {
	r := &redactor{
		common: map[string]string{}, passwords: map[string]string{}, names: map[string]bool{},
		variables: map[string]string{}, taken: map[string]bool{},
	}
	for _, o := range in.objects {
		r.learnNames(o)
	}
	for _, o := range in.objects {
		if !is(o, secretKind) || isReleaseRecord(o) {
			continue
		}
		data := object.As[corev1.Secret](o).Data
		for _, key := range sortedKeys(data) {
			if !isGenerated(o) || !descriptiveKey.MatchString(key) {
				r.learn(r.secretVariable(o, key), key, string(data[key]))
			}
		}
	}
	return r
}

var (
	letters    = regexp.MustCompile(`[A-Za-z]+`)
	imageField = regexp.MustCompile(`"image":"([^"]+)"`)
)

// learnNames notes the words by which objects refer to each other.
func (r *redactor) learnNames(o *object.Object) {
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

func (r *redactor) secretVariable(secret *object.Object, key string) string {
	return r.variable("SECRET", secret.Namespace, secret.Name, key)
}

// variable returns the name of a placeholder. Different parts never get the same name.
func (r *redactor) variable(parts ...string) string {
	id := strings.Join(parts, "/")
	if r.variables[id] == "" {
		base := strings.Trim(notInName.ReplaceAllString(strings.ToUpper(id), "_"), "_")
		name := base
		for n := 2; r.taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		r.variables[id], r.taken[name] = name, true
	}
	return r.variables[id]
}

// learn adds a secret that is stored under a key, and the secrets inside it.
func (r *redactor) learn(variable, key, value string) {
	r.add(variable, strings.TrimSpace(value), secretName.MatchString(key))
	r.learnParts(variable, value)
}

// learnParts adds the passwords in a URL, in a configuration file or in JSON.
func (r *redactor) learnParts(variable, value string) {
	variable = "PART_OF_" + variable
	for _, found := range urlPassword.FindAllStringSubmatch(value, -1) {
		r.add(variable, found[1], true)
	}
	for _, found := range assignment.FindAllStringSubmatch(value, -1) {
		if secretName.MatchString(found[1]) {
			r.add(variable, found[2], true)
		}
	}
	var document fields
	if strings.Contains(value, ":") && yaml.Unmarshal([]byte(value), &document) == nil {
		eachLeaf(nil, document, func(path valuePath, leaf any) {
			if written, isScalar := scalarText(leaf); isScalar && secretName.MatchString(fmt.Sprint(path[len(path)-1])) {
				r.add(variable, written, true)
			}
		})
	}
}

func (r *redactor) add(variable, value string, isPassword bool) {
	isSwitch := value == "true" || value == "false" || len(value) < 3 && !isPassword
	if value == "" || isSwitch {
		return
	}
	if len(value) < minDistinct || r.names[value] {
		for _, form := range []string{value, base64.StdEncoding.EncodeToString([]byte(value))} {
			r.common[form] = cmp.Or(r.common[form], variable)
			if isPassword {
				r.passwords[form] = cmp.Or(r.passwords[form], variable)
			}
		}
		return
	}
	quoted, _ := json.Marshal(value) // A string always has a JSON form.
	forms := []string{
		value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value), url.PathEscape(value), hex.EncodeToString([]byte(value)),
	}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		r.distinct = append(r.distinct, secretValue{form, variable})
	}
	r.sorted = false
}

// exhausted reports whether the search has been given up, so that nothing which it returned may be used.
func (r *redactor) exhausted() bool { return r.searched > maxSearched }

// text returns free text with placeholders.
func (r *redactor) text(s string) string { return r.replace(s, true, map[string]bool{}) }

// value returns a copy of a part of an object with placeholders, and their names.
func (r *redactor) value(part any) (any, []string) {
	used := map[string]bool{}
	return r.walk(part, false, used), sortedKeys(used)
}

func (r *redactor) walk(part any, isFree bool, used map[string]bool) any {
	switch part := part.(type) {
	case fields:
		copied := fields{}
		for key, field := range part {
			name := key
			if isFree {
				name = r.replace(key, false, used)
			}
			copied[name] = r.walk(field, isFree || isFreeText(key), used)
		}
		return copied
	case []any:
		copied := make([]any, len(part))
		for i, item := range part {
			copied[i] = r.walk(item, isFree, used)
		}
		return copied
	}
	if written, isScalar := scalarText(part); isScalar {
		if replaced := r.replace(written, isFree, used); replaced != written {
			return replaced
		}
	}
	return part
}

var passwordField = regexp.MustCompile(`(?i)(password|passwd|passphrase|token)$`)

func isFreeText(field string) bool {
	return slices.Contains(freeText, field) || passwordField.MatchString(field)
}

// scalarText returns a string or a number as text.
func scalarText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case int64:
		return strconv.FormatInt(value, 10), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	return "", false
}

func (r *redactor) replace(s string, isFree bool, used map[string]bool) string {
	placeholder := func(variable string) string {
		used[variable] = true
		return "${" + variable + "}"
	}
	whole := strings.TrimSpace(s)
	isShortPassword := r.passwords[whole] != "" && len(whole) >= minPassword && !r.names[whole]
	if variable := r.common[whole]; variable != "" && (isFree || isShortPassword) {
		return placeholder(variable)
	}
	// Whatever text was encoded, such as user:password, the secret shows once it is decoded.
	s = base64Run.ReplaceAllStringFunc(s, func(run string) string {
		if found, ok := r.find(decodeBase64(run)); ok {
			return placeholder("BASE64_WITH_" + found.variable)
		}
		return run
	})
	s = r.replaceDistinct(s, placeholder)
	if !isFree {
		return s
	}
	return word.ReplaceAllStringFunc(s, func(w string) string {
		if variable := r.passwords[w]; variable != "" {
			return placeholder(variable)
		}
		return w
	})
}

// replaceDistinct never searches a placeholder that it has put in.
func (r *redactor) replaceDistinct(s string, placeholder func(variable string) string) string {
	found, ok := r.find(s)
	if !ok {
		return s
	}
	pieces := strings.Split(s, found.text)
	for i, piece := range pieces {
		pieces[i] = r.replaceDistinct(piece, placeholder)
	}
	return strings.Join(pieces, placeholder(found.variable))
}

// find returns the longest distinct value that s contains.
func (r *redactor) find(s string) (secretValue, bool) {
	if len(s) < minDistinct || r.exhausted() {
		return secretValue{}, false
	}
	if !r.sorted {
		// Among equal values, a Secret's own key is a better name than a part of another value.
		slices.SortStableFunc(r.distinct, func(a, b secretValue) int {
			return cmp.Or(cmp.Compare(len(b.text), len(a.text)), cmp.Compare(len(a.variable), len(b.variable)))
		})
		r.sorted = true
	}
	for _, candidate := range r.distinct {
		if r.searched += int64(len(s) + searchCost); r.exhausted() {
			break
		}
		if strings.Contains(s, candidate.text) {
			return candidate, true
		}
	}
	return secretValue{}, false
}

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "", "\r", "", "\n", "")

// decodeBase64 decodes a run from each of four offsets, because other characters may come before the encoded text.
func decodeBase64(run string) string {
	run = toStandardBase64.Replace(run)
	var decoded []byte
	for offset := range min(4, len(run)) {
		decoded, _ = base64.RawStdEncoding.AppendDecode(decoded, []byte(run[offset:])) // What comes before an error is enough.
	}
	return string(decoded)
}
