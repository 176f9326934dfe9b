package load

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"oplab/internal/lesson/play"
)

// readChapters reads the lessons that course.yaml lists. If there is no such file, all the lessons that it finds
// make one chapter, in the order of their folders' names.
func (ld *loader) readChapters(dir Folder, name string) []*play.Chapter {
	var listed play.Course
	index := newFile(filepath.Clean(dir.Path))
	folderOf := dir.Sub
	switch {
	case dir.has("course"):
		index = dir.read("course", &listed)
	case dir.has("lesson"):
		listed.Chapters = oneChapter([]play.Word{{Value: name}})
		folderOf = func(string) Folder { return dir }
	default:
		listed.Chapters = oneChapter(ld.findLessons(dir))
	}
	ld.files = append(ld.files, index)

	ids := &idSet{file: index}
	chapters := slices.DeleteFunc(listed.Chapters, func(chapter *play.Chapter) bool { return chapter == nil })
	for _, chapter := range chapters {
		index.oneOf(chapter.Emblem, "emblem", play.Emblems)
		for _, id := range chapter.LessonIDs {
			index.require(id.Line, "a chapter", "title", chapter.Title)
			ids.add(id, "a lesson")
			if idPattern.MatchString(id.Value) {
				l := ld.readLesson(folderOf(id.Value), "lesson", id.Value)
				ld.Lessons = append(ld.Lessons, l)
				chapter.Lessons = append(chapter.Lessons, &l.Lesson)
			}
		}
	}
	return chapters
}

func oneChapter(lessonIDs []play.Word) []*play.Chapter {
	return []*play.Chapter{{Title: "More lessons", Emblem: play.Word{Value: "object"}, LessonIDs: lessonIDs}}
}

// findLessons returns the names of the folders in dir that hold a lesson.
func (ld *loader) findLessons(dir Folder) (ids []play.Word) {
	entries, _ := fs.ReadDir(dir, ".") // A folder that cannot be read is reported as having no lessons.
	for _, entry := range entries {
		switch inner := dir.Sub(entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case inner.has("lesson"):
			ids = append(ids, play.Word{Value: entry.Name()})
		default:
			ld.reportMisnamedLesson(inner)
		}
	}
	return ids
}

// reportMisnamedLesson reports a file such as lesson.yaml.txt, which would otherwise be ignored with no message.
func (ld *loader) reportMisnamedLesson(dir Folder) {
	if names, _ := fs.Glob(dir, "[Ll]esson*.*"); len(names) > 0 {
		f := newFile(filepath.Join(dir.Path, names[0]))
		f.Errorf(1, "a lesson's file must be called lesson.yaml")
		ld.files = append(ld.files, f)
	}
}

// mergeChapters adds chapters to a course, and numbers the added lessons. An added lesson takes the place of a lesson
// that has the same ID. The other added lessons stay in their own chapters, at the end.
func mergeChapters(base, added []*play.Chapter) (merged []*play.Chapter) {
	addedLessons := (&play.Course{Chapters: added}).Lessons()
	placed := map[string]bool{}
	for _, chapter := range slices.Concat(base, added) {
		next := *chapter
		next.Lessons = nil
		for _, l := range chapter.Lessons {
			if placed[l.ID] {
				continue
			}
			placed[l.ID] = true
			if i := slices.IndexFunc(addedLessons, func(other *play.Lesson) bool { return other.ID == l.ID }); i >= 0 {
				l = addedLessons[i]
				l.Number = fmt.Sprintf("%d.%d", len(merged)+1, len(next.Lessons)+1)
				l.Chapter = chapter.Title
			}
			next.Lessons = append(next.Lessons, l)
		}
		if len(next.Lessons) > 0 {
			merged = append(merged, &next)
		}
	}
	return merged
}
