package kubectl

import (
	"errors"
	"fmt"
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
	return &cobra.Command{
		Use: "kustomize [DIR]", Short: "Print what a kustomization builds", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			data, err := kustomize(k, append(args, ".")[0])
			if err == nil {
				_, err = k.Stdout.Write(data)
			}
			return err
		},
	}
}

// kustomize builds one of the learner's folders. Plugins and Helm charts are disabled, as they are in kubectl.
func kustomize(k *client, dir string) ([]byte, error) {
	if strings.Contains(dir, "://") {
		return nil, errRemote(dir)
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	files := &kustomizeFiles{FileSystem: filesys.MakeFsInMemory(), files: k.Files}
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
	files   memfs.Files
	refusal error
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
		if err = checkLocal(data); err != nil {
			f.refusal = fmt.Errorf("%s: %w", name, err)
		}
	}
	return data, err
}

// local matches a path that kustomize cannot take for a repository, which it would clone with git.
var local = regexp.MustCompile(`^[\pL\pN_./ +-]+$`)

// checkLocal refuses a kustomization that names anything but the learner's files.
func checkLocal(data []byte) error {
	var k types.Kustomization
	if err := k.Unmarshal(data); err != nil {
		return err
	}
	if len(k.OpenAPI) > 0 {
		// Kustomize stores this field in a global variable, so it would affect other learners.
		return errors.New("the openapi field is not available here")
	}
	//nolint:staticcheck // Bases is deprecated, but kustomize still reads it.
	for _, name := range slices.Concat(k.Resources, k.Bases, k.Components, k.Generators, k.Transformers, k.Validators) {
		if !local.MatchString(name) || strings.HasPrefix(strings.ToLower(name), "github.com") {
			return errRemote(name)
		}
	}
	return nil
}

func errRemote(name string) error {
	return fmt.Errorf("%q is not a file or folder of yours, and the lab fetches nothing for a kustomization", name)
}
