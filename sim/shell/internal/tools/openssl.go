package tools

import (
	"crypto"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/spf13/pflag"

	"oplab/sim/internal/chance"
	"oplab/sim/internal/pki"
)

const defaultKeyBits = "2048"

var opensslCommands = map[string]definition{
	"genrsa": {usage: "[BITS]", summary: "Make an RSA key, which is only for practice", define: genrsa},
	"req":    {summary: "Make a certificate signing request, or a self-signed certificate", define: opensslReq},
	"x509":   {summary: "Show what is in a certificate, or sign a request", define: opensslX509},
}

func openssl(*pflag.FlagSet) action {
	return func(r *run) error {
		if len(r.operands) == 0 || opensslCommands[r.operands[0]].define == nil {
			return usageErrorf("the lab has only the commands genrsa, req and x509")
		}
		call := *r.Call
		call.Args = r.operands[1:]
		command := opensslCommands[r.operands[0]]
		command.name = "openssl " + r.operands[0]
		command.oneDash = true
		r.status = command.run(r.ctx, &call)
		return nil
	}
}

func genrsa(f *pflag.FlagSet) action {
	out := f.String("out", "/dev/stdout", "write the key to `FILE`")
	traditional := f.Bool("traditional", false, "write PKCS #1 instead of PKCS #8")
	return func(r *run) error {
		if err := r.expect(0, 1); err != nil {
			return err
		}
		_, err := newRSAKey(r, append(r.operands, defaultKeyBits)[0], *out, !*traditional)
		return err
	}
}

// chanceOf returns randomness that depends only on the command and the time, because a line that is resumed in another
// worker must write the same files again.
func chanceOf(r *run) *chance.Source {
	seed := fnv.New64a()
	_, _ = fmt.Fprint(seed, r.Clock.Now().UnixNano(), r.Dir, r.Args)
	return new(chance.New(seed.Sum64()))
}

// newRSAKey makes a key, and writes it to a file.
func newRSAKey(r *run, size, file string, pkcs8 bool) (crypto.Signer, error) {
	bits, _ := strconv.Atoi(size)
	key, err := pki.NewKey(chanceOf(r), pki.RSA, bits)
	if err != nil {
		return nil, fmt.Errorf("a key of %s bits is not supported in this lab; use 2048, 3072 or 4096", quote(size))
	}
	text, err := pki.EncodeKey(key, pkcs8)
	if err != nil {
		return nil, err
	}
	return key, writePEM(r, file, text)
}

func readKey(r *run, name string) (crypto.Signer, error) {
	text, err := r.readAll(name)
	if err != nil {
		return nil, fmt.Errorf("could not open %s: %w", label(name), err)
	}
	key, err := pki.ParseKey(text)
	if err != nil {
		return nil, fmt.Errorf("could not read private key from %s", label(name))
	}
	return key, nil
}

func writePEM(r *run, name string, text []byte) error {
	if err := r.save(name, text, false); err != nil {
		return fmt.Errorf("could not open %s for writing: %w", label(name), err)
	}
	return nil
}
