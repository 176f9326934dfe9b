package tools

import (
	"bytes"
	"encoding/base64"
	"errors"
	"regexp"
	"slices"

	"github.com/spf13/pflag"
)

var notBase64 = regexp.MustCompile(`[^A-Za-z0-9+/=]+`)

func base64Tool(f *pflag.FlagSet) action {
	decode := f.BoolP("decode", "d", false, "decode")
	lenient := f.BoolP("ignore-garbage", "i", false, "when decoding, skip what is not base64")
	width := f.UintP("wrap", "w", 76, "break lines after `N` characters, or never for 0")
	return func(r *run) error {
		if err := r.expect(0, 1); err != nil {
			return err
		}
		data, err := r.readAll(r.sources()[0])
		switch {
		case err != nil:
			r.cannotRead(r.sources()[0], err)
		case *decode && *lenient:
			return decodeBase64(r, notBase64.ReplaceAll(data, nil))
		case *decode:
			return decodeBase64(r, bytes.ReplaceAll(data, []byte("\n"), nil))
		case *width == 0:
			r.print(base64.StdEncoding.EncodeToString(data))
		default:
			for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, data), int(min(*width, uint(many)))) {
				r.print(string(line), "\n")
			}
		}
		return nil
	}
}

// decodeBase64 decodes four characters at a time, because several padded texts may follow one another.
// Like GNU base64, it prints everything that comes before an invalid character.
func decodeBase64(r *run, data []byte) error {
	var decoded [3]byte
	for group := range slices.Chunk(data, 4) {
		n, err := base64.StdEncoding.Decode(decoded[:], group)
		if err != nil || n == 0 {
			valid, _, _ := bytes.Cut(notBase64.ReplaceAll(group, []byte("=")), []byte("="))
			n, _ = base64.RawStdEncoding.Decode(decoded[:], valid)
			r.print(string(decoded[:n]))
			return errors.New("invalid input")
		}
		r.print(string(decoded[:n]))
	}
	return nil
}
