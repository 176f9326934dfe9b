package validate

import (
	"net/netip"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

const notNegative = "must be greater than or equal to 0"

// nonNegative checks a number, unless it is nil.
func nonNegative[N int32 | int64](f Field, n *N) {
	if n != nil {
		f.invalidIf(*n < 0, *n, notNegative)
	}
}

func (f Field) port(number int32) { f.invalid(number, validation.IsValidPortNum(int(number))...) }

func (f Field) portOrName(port intstr.IntOrString) {
	if port.Type == intstr.Int {
		f.port(port.IntVal)
	} else {
		f.is(validation.IsValidPortName, port.StrVal)
	}
}

func (f Field) protocol(protocol corev1.Protocol) {
	oneOf(f, protocol, corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP)
}

func (f Field) ip(address string) {
	f.add(validation.IsValidIPForLegacyField(f.path, address, true, nil)...)
}

func (f Field) cidr(block string) {
	f.add(validation.IsValidCIDRForLegacyField(f.path, block, true, nil)...)
}

func (f Field) reachableIP(address string) {
	f.ip(address)
	parsed, err := netip.ParseAddr(address)
	if err != nil {
		return
	}
	f.invalidIf(parsed.IsUnspecified(), address, "may not be unspecified ("+address+")")
	f.invalidIf(parsed.IsLoopback(), address, "may not be in the loopback range (127.0.0.0/8, ::1/128)")
	f.invalidIf(parsed.IsLinkLocalUnicast(), address, "may not be in the link-local range (169.254.0.0/16, fe80::/10)")
}

func (f Field) unixID(id *int64) {
	if id != nil {
		f.invalid(*id, validation.IsValidUserID(*id)...)
	}
}

func (f Field) weight(weight int32) {
	f.invalidIf(weight < 1 || weight > 100, weight, "must be in the range 1-100")
}

func (f Field) taintEffect(effect corev1.TaintEffect) {
	oneOf(f, effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
}

// countOrPercent checks a count or a percentage, unless it is nil.
func (f Field) countOrPercent(value *intstr.IntOrString) {
	switch {
	case value == nil:
	case value.Type == intstr.Int:
		nonNegative(f, &value.IntVal)
	default:
		f.invalid(*value, validation.IsValidPercent(value.StrVal)...)
	}
}

func (f Field) atMost100Percent(value *intstr.IntOrString) {
	if value != nil && value.Type == intstr.String {
		f.invalidIf(amount(value) > 100, *value, "must not be greater than 100%")
	}
}

// amount returns the number in a count or a percentage, and zero for anything else.
func amount(value *intstr.IntOrString) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(value.String(), "%"))
	return n
}

func (f Field) noBacksteps(file string) {
	f.invalidIf(slices.Contains(strings.Split(file, "/"), ".."), file, "must not contain '..'")
}

func (f Field) descendingPath(file string) {
	f.invalidIf(path.IsAbs(file), file, "must be a relative path")
	f.noBacksteps(file)
}

func (f Field) fileName(name string) {
	f.need(name != "")
	f.descendingPath(name)
	f.invalidIf(strings.HasPrefix(name, "..") && !strings.HasPrefix(name, "../"), name, "must not start with '..'")
}

func (f Field) fileMode(mode *int32) {
	if mode != nil {
		f.invalidIf(*mode < 0 || *mode > 0o777, *mode, "must be a number between 0 and 0777 (octal), both inclusive")
	}
}

// setFields returns the JSON names of the pointer fields that are set in a struct which should have only one.
func setFields(union any) (names []string) {
	for member, value := range reflect.ValueOf(union).Fields() {
		if value.Kind() == reflect.Pointer && !value.IsNil() {
			name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

// onlyOne checks a union of handlers or volume sources.
func (f Field) onlyOne(union any, what string) {
	if names := setFields(union); f.need(len(names) > 0, "must specify a "+what) {
		for _, extra := range names[1:] {
			f.child(extra).forbiddenIf(true, "may not specify more than 1 "+what)
		}
	}
}
