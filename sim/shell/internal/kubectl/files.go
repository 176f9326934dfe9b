package kubectl

import (
	"crypto/tls"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kubectl/pkg/cmd/create"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/util"
)

// Each flag that this file adapts names a file, and has a counterpart that takes the same content as text.

// adaptOutput turns -o jsonpath-file=NAME and the other formats that name a file into their inline forms.
func adaptOutput(k *client, cmd *cobra.Command) error {
	format, name, _ := strings.Cut(valueOf(cmd, "output"), "=")
	if !strings.Contains(strings.ToLower(format), "file") {
		return nil
	}
	inline := map[string]string{
		"go-template-file":    "go-template",
		"templatefile":        "go-template",
		"jsonpath-file":       "jsonpath",
		"custom-columns-file": "custom-columns",
	}[format]
	if inline == "" {
		return fmt.Errorf("unable to match a printer suitable for the output format %q", format)
	}
	if template := valueOf(cmd, "template"); template != "" {
		name = template
		cmdutil.CheckErr(cmd.Flags().Set("template", ""))
	}
	data, err := k.Files.ReadFile(name)
	if err != nil {
		return fmt.Errorf("error reading --template %s, %w", name, err)
	}
	text := string(data)
	if inline == "custom-columns" {
		top, rest, _ := strings.Cut(text, "\n")
		second, _, _ := strings.Cut(rest, "\n")
		columns, specs := strings.Fields(top), strings.Fields(second)
		if len(columns) != len(specs) {
			return fmt.Errorf(
				"number of headers (%d) and field specifications (%d) don't match", len(columns), len(specs))
		}
		for i := range columns {
			columns[i] += ":" + specs[i]
		}
		text = strings.Join(columns, ",")
	}
	return cmd.Flags().Set("output", inline+"="+text)
}

func adaptPatchFile(k *client, cmd *cobra.Command) error {
	name := valueOf(cmd, "patch-file")
	if cmd.Flags().Changed("patch") {
		return errors.New("cannot specify --patch and --patch-file together")
	}
	data, err := k.Files.ReadFile(name)
	if err != nil {
		return fmt.Errorf("unable to read patch file: open %s: %w", name, lowered(err))
	}
	return errors.Join(cmd.Flags().Set("patch-file", ""), cmd.Flags().Set("patch", string(data)))
}

// lowered returns a file error in lower case, which is how Go words it and so how kubectl prints it.
func lowered(err error) error { return errors.New(strings.ToLower(err.Error())) }

// eachSource empties a flag, and calls add with each of its values.
func eachSource(cmd *cobra.Command, name string, add func(source string) error) error {
	if cmd.Flag("from-literal") == nil {
		return fmt.Errorf("--%s is not available in this lab; use create secret generic, with --type", name)
	}
	flag := cmd.Flag(name).Value.(pflag.SliceValue)
	for _, source := range flag.GetSlice() {
		if err := add(source); err != nil {
			return err
		}
	}
	return flag.Replace(nil)
}

func addLiteral(cmd *cobra.Command, key, value string) error {
	if problems := validation.IsConfigMapKey(key); strings.Contains(key, "=") {
		return fmt.Errorf("%q is not a valid key name: %s", key, strings.Join(problems, ","))
	}
	if cmd.Name() == "configmap" && !utf8.ValidString(value) {
		return fmt.Errorf("%s is not text, and the lab makes a ConfigMap only from text files; "+
			"put its base64 under binaryData in a manifest", key)
	}
	return cmd.Flags().Set("from-literal", key+"="+value)
}

func adaptFromFile(k *client, cmd *cobra.Command) error {
	add := func(key, name string) error {
		data, err := k.Files.ReadFile(name)
		if err != nil {
			return fmt.Errorf("error reading %s: %w", name, lowered(err))
		}
		return addLiteral(cmd, key, string(data))
	}
	return eachSource(cmd, "from-file", func(source string) error {
		key, name, err := util.ParseFileSource(source)
		if err != nil {
			return err
		}
		entries, err := k.Files.ReadDir(name)
		if err != nil {
			return add(key, name)
		}
		if strings.Contains(source, "=") {
			return errors.New("cannot give a key name for a directory path")
		}
		for _, entry := range entries {
			if !entry.IsDir {
				err = errors.Join(err, add(entry.Name, path.Join(name, entry.Name)))
			}
		}
		return err
	})
}

func adaptFromEnvFile(k *client, cmd *cobra.Command) error {
	return eachSource(cmd, "from-env-file", func(name string) error {
		data, err := k.Files.ReadFile(name)
		if err != nil {
			return fmt.Errorf("error reading %s: %w", name, lowered(err))
		}
		text, err := unicode.UTF8BOM.NewDecoder().String(string(data))
		for line := range strings.Lines(text) {
			line = strings.TrimRight(strings.TrimLeft(line, " \t"), "\r\n")
			if err != nil || line == "" || line[0] == '#' {
				continue
			}
			key, value, given := strings.Cut(line, "=")
			if problems := validation.IsEnvVarName(key); len(problems) > 0 {
				return fmt.Errorf("%q is not a valid key name: %s", key, strings.Join(problems, ";"))
			}
			if !given {
				value = k.Env[key]
			}
			err = addLiteral(cmd, key, value)
		}
		return err
	})
}

// createCommand creates a TLS Secret through create secret generic,
// because upstream's create secret tls reads the certificate and the key from the host.
func createCommand(k *client) *cobra.Command {
	cmd := create.NewCmdCreate(k.factory, k.streams)
	secret, _, _ := cmd.Find([]string{"secret"})
	replace(secret, "tls", func(cmd *cobra.Command) *cobra.Command {
		return withRun(cmd, func(cmd *cobra.Command, args []string) error { return createTLSSecret(k, cmd, args) })
	})
	return cmd
}

func createTLSSecret(k *client, cmd *cobra.Command, args []string) error {
	generic := create.NewCmdCreateSecretGeneric(k.factory, k.streams)
	pair := map[string][]byte{}
	for flag, key := range map[string]string{"cert": corev1.TLSCertKey, "key": corev1.TLSPrivateKeyKey} {
		name := valueOf(cmd, flag)
		if name == "" {
			return errors.New("key and cert must be specified")
		}
		data, err := k.Files.ReadFile(name)
		if err != nil {
			//nolint:staticcheck // This is kubectl's wording.
			return fmt.Errorf("Cannot read file %s, open %[1]s: %w", name, lowered(err))
		}
		pair[flag] = data
		cmdutil.CheckErr(addLiteral(generic, key, string(data)))
	}
	if _, err := tls.X509KeyPair(pair["cert"], pair["key"]); err != nil {
		return err
	}
	cmdutil.CheckErr(generic.Flags().Set("type", string(corev1.SecretTypeTLS)))
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if generic.Flag(flag.Name) != nil {
			cmdutil.CheckErr(generic.Flags().Set(flag.Name, flag.Value.String()))
		}
	})
	generic.Run(generic, args)
	return nil
}
