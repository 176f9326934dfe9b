package kubectl

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/kubectl/pkg/cmd/apply"
	"k8s.io/kubectl/pkg/cmd/diff"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"sigs.k8s.io/yaml"

	"oplab/internal/terminal/memfs"
)

// diffCommand uses upstream's dry run, and creates the two folders that it compares in the learner's files.
func diffCommand(k *client) *cobra.Command {
	return withRun(diff.NewCmdDiff(k.factory, k.streams), func(cmd *cobra.Command, args []string) error {
		files := &resource.FilenameOptions{Filenames: cmdutil.GetFlagStringSlice(cmd, "filename")}
		if len(args) > 0 {
			cmdutil.CheckDiffErr(cmdutil.UsageErrorf(cmd, "Unexpected args: %v", args))
		}
		cmdutil.CheckDiffErr(files.RequireFilenameOrKustomize())
		folders, err := makeTemp(k, "LIVE", "MERGED")
		defer removeTemp(k, folders)
		cmdutil.CheckDiffErr(err)

		found := k.factory.NewBuilder().Unstructured().NamespaceParam(k.CurrentNamespace()).DefaultNamespace().
			FilenameParam(k.Namespace != "", files).LabelSelectorParam(valueOf(cmd, "selector")).Flatten().Do()
		cmdutil.CheckDiffErr(found.Visit(func(info *resource.Info, _ error) error {
			return writeVersions(k, cmd, info, folders)
		}))
		program := cmp.Or(k.Env["KUBECTL_EXTERNAL_DIFF"], "diff -u -N")
		panic(exit{status: k.Shell(k.ctx, program+` "$@"`, folders, nil, k.Stdout, k.Stderr)})
	})
}

// writeVersions writes an object as it is stored, and as it would be once applied.
func writeVersions(k *client, cmd *cobra.Command, info *resource.Info, folders []string) error {
	serverSide := cmdutil.GetServerSideApplyFlag(cmd)
	object := diff.InfoObject{
		LocalObj:        info.Object.DeepCopyObject(),
		Info:            info,
		IOStreams:       k.streams,
		Force:           true,
		ServerSideApply: serverSide,
		FieldManager:    apply.GetApplyFieldManagerFlag(cmd, serverSide),
		ForceConflicts:  cmdutil.GetForceConflictsFlag(cmd),
	}
	if err := info.Get(); apierrors.IsNotFound(err) {
		info.Object = nil
	} else if err != nil {
		return err
	}
	merged, err := object.Merged()
	if err != nil {
		return err
	}
	versions := []runtime.Object{object.Live(), merged}
	if info.Mapping.Resource.GroupResource().String() == "secrets" && !cmdutil.GetFlagBool(cmd, "show-secrets") {
		masked, err := diff.NewMasker(versions[0], versions[1])
		if err != nil {
			return err
		}
		versions = []runtime.Object{masked.From(), masked.To()}
	}
	for i, version := range versions {
		var text []byte
		if version, _ := version.(*unstructured.Unstructured); version != nil {
			if !cmdutil.GetFlagBool(cmd, "show-managed-fields") {
				version.SetManagedFields(nil)
			}
			text, err = yaml.Marshal(version)
		}
		if err := errors.Join(err, k.Files.WriteFile(path.Join(folders[i], object.Name()), text)); err != nil {
			return err
		}
	}
	return nil
}

func makeTemp(k *client, prefixes ...string) (folders []string, err error) {
	for _, prefix := range prefixes {
		folder := ""
		for n, taken := 1, true; taken; n++ {
			folder = fmt.Sprintf("%s/%s-%d", memfs.Temp, prefix, n)
			err = k.Files.Mkdir(folder)
			taken = errors.Is(err, memfs.ErrExist)
		}
		if err != nil {
			return folders, fmt.Errorf("%s: %w", folder, err)
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

func removeTemp(k *client, folders []string) {
	var names []string
	for _, folder := range folders {
		_ = memfs.Walk(k.Files, folder, func(name string, _ memfs.Entry) error {
			names = append(names, name)
			return nil
		})
	}
	for _, name := range slices.Backward(names) {
		_ = k.Files.Remove(name) // If this fails, the learner can see the file and remove it.
	}
}
