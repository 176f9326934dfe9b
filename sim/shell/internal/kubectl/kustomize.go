package kubectl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"oplab/internal/terminal/memfs"
)

func kustomizeCommand(k *client) *cobra.Command {
	cmd := &cobra.Command{
		Use: "kustomize [DIR]", Short: "Print what a kustomization builds", Args: cobra.MaximumNArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "The file to write")
	rootOnly, none := types.LoadRestrictionsRootOnly, types.LoadRestrictionsNone
	restrictor := cmd.Flags().String("load-restrictor", rootOnly.String(),
		"With "+none.String()+", a kustomization may read files outside its folder")
	for _, name := range []string{"enable-helm", "enable-alpha-plugins"} {
		cmd.Flags().Bool(name, false, "Not available in this lab")
	}
	return withRun(cmd, func(_ *cobra.Command, args []string) error {
		restrictions, known := map[string]types.LoadRestrictions{
			rootOnly.String(): rootOnly, none.String(): none,
		}[*restrictor]
		if !known {
			const format = "illegal flag value --load-restrictor %s; legal values: [%s %s]"
			return fmt.Errorf(format, *restrictor, rootOnly, none)
		}
		data, err := kustomize(k, append(args, ".")[0], restrictions)
		if err != nil {
			return err
		}
		return k.Files.WriteFile(cmp.Or(*output, "/dev/stdout"), data)
	})
}

// kustomize builds one of the learner's folders. Plugins and Helm charts are disabled, as they are in kubectl.
func kustomize(k *client, dir string, restrictions types.LoadRestrictions) ([]byte, error) {
	if _, err := k.Files.Stat(dir); err != nil && isRemote(dir) {
		return nil, errRemote(dir)
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	options.LoadRestrictions = restrictions
	files := &kustomizeFiles{FileSystem: filesys.MakeFsInMemory(), files: k.Files, warnings: k.Stderr}
	built, err := krusty.MakeKustomizer(options).Run(files, memfs.Abs(k.Dir, dir))
	if files.refusal != nil {
		return nil, files.refusal // Kustomize would say only that it found no kustomization.
	}
	if err != nil {
		return nil, err
	}
	return built.AsYaml()
}

// kustomizeFiles reads the learner's files. What kustomize might write goes to an empty tree in memory.
type kustomizeFiles struct {
	filesys.FileSystem
	files    memfs.Files
	warnings io.Writer
	refusal  error
}

func (f *kustomizeFiles) Exists(name string) bool {
	_, err := f.files.Stat(name)
	return err == nil
}

func (f *kustomizeFiles) IsDir(name string) bool {
	entry, _ := f.files.Stat(name)
	return entry.IsDir
}

func (f *kustomizeFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	entry, err := f.files.Stat(name)
	switch name = path.Clean(name); {
	case err != nil:
		return "", "", fmt.Errorf("%s: %w", name, lowered(err))
	case entry.IsDir:
		return filesys.ConfirmedDir(name), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
}

func (f *kustomizeFiles) ReadFile(name string) ([]byte, error) {
	data, err := f.files.ReadFile(name)
	if err == nil && slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) {
		if err = f.check(data); err != nil {
			f.refusal = fmt.Errorf("%s: %w", name, err)
		}
	}
	return data, err
}

// local matches a path that kustomize cannot take for a repository, which it would clone with git.
var local = regexp.MustCompile(`^[\pL\pN_./ +-]+$`)

func isRemote(name string) bool {
	return !local.MatchString(name) || strings.HasPrefix(strings.ToLower(name), "github.com")
}

// check refuses a kustomization that names anything but the learner's files. It also warns of deprecated fields,
// because kustomize prints its own warnings on the standard error of the process.
func (f *kustomizeFiles) check(data []byte) error {
	var k types.Kustomization
	if err := k.Unmarshal(data); err != nil {
		return err
	}
	for _, warning := range *k.CheckDeprecatedFields() {
		_, _ = fmt.Fprintln(f.warnings, warning)
	}
	if len(k.OpenAPI) > 0 {
		// Kustomize stores this field in a global variable, so it would affect other learners.
		return errors.New("the openapi field is not available in this lab; use JSON patches for custom resources")
	}
	//nolint:staticcheck // Bases is deprecated, but kustomize still reads it.
	for _, name := range slices.Concat(k.Resources, k.Bases, k.Components, k.Generators, k.Transformers, k.Validators) {
		if isRemote(name) {
			return errRemote(name)
		}
	}
	for _, name := range filesOf(k) {
		if strings.Contains(name, "://") && !strings.Contains(name, "\n") { // A patch may be given in place.
			return errRemote(name)
		}
	}
	return nil
}

// filesOf returns the names in a kustomization that can only be files. Kustomize downloads those that are URLs.
func filesOf(k types.Kustomization) []string {
	names := slices.Concat(k.Crds, k.Configurations)
	//nolint:staticcheck // These two fields are deprecated, but kustomize still reads them.
	patches, merges := slices.Concat(k.Patches, k.PatchesJson6902), k.PatchesStrategicMerge
	for _, patch := range patches {
		names = append(names, patch.Path)
	}
	for _, merge := range merges {
		names = append(names, string(merge))
	}
	for _, replacement := range k.Replacements {
		names = append(names, replacement.Path)
	}
	var sources []types.KvPairSources
	for _, generator := range k.ConfigMapGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, source := range sources {
		names = append(names, source.EnvSource)
		names = append(names, source.FileSources...)
		names = append(names, source.EnvSources...)
	}
	return names
}

func errRemote(name string) error {
	return fmt.Errorf("%q is not a file or folder of yours, and the lab fetches nothing for a kustomization; "+
		"curl https://oplab.example/ lists the manifests that you can download, or apply with -f", name)
}
