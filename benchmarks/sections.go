package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// section is one table. It has either measure and columns, or run.
type section struct {
	name, title string
	// measure returns a row of figures for a real clip.
	measure func(*clip) ([]float64, error)
	columns []string
	run     func(*bench) error
}

func sections() []section { return append(trackerSections(), external()...) }

func trackerSections() []section {
	return []section{
		{
			name: "default", title: "The default tracker, from BGR pixels. \"Held\" is the frames where KCF's overlap is above 0.5.", measure: measureDefault,
			columns: []string{"ours", "CSRT", "CSRT/ours", "ours held", "KCF held", "KCF/ours", "MOSSE", "AUC ours", "AUC CSRT"},
		},
		{
			name: "paper", title: "The paper's tracker with 600 particles, by the number of Gabor filters.", measure: measurePaper,
			columns: []string{"256 filters", "CSRT", "CSRT/ours", "4 filters", "1024 filters", "1024/4"},
		},
		{
			name: "files", title: "JPEG files to poses through gRPC on loopback, counting client and server.", measure: measureFiles,
			columns: []string{"ours", "imread", "imread+CSRT", "OpenCV/ours"},
		},
		{
			name: "kernels", title: "The default tracker on each kernel path.", measure: measureKernels,
			columns: []string{"avx512", "avx2", "go", "avx2/avx512", "CSRT/go"},
		},
		{name: "sweep", title: "Rendered clips of every size, through each interface.", run: (*bench).sweep},
		{name: "lost", title: "Starting, searching for a lost target, and snapshots.", run: (*bench).lost},
		{name: "growth", title: "Whether a frame costs more in a larger picture or a longer clip.", run: (*bench).growth},
	}
}

// external lists the benchmarks that are programs of their own.
func external() []section {
	return []section{
		{name: "load", title: "One server under load.", run: program("./benchmarks/load")},
		{name: "jpeg", title: "Reading JPEG files.", run: program("./benchmarks/jpeg")},
		{name: "match", title: "The matchers.", run: program("./benchmarks/match")},
		{name: "live", title: "A live source on a slow link.", run: program("./benchmarks/live")},
		{name: "python", title: "From Python, with NumPy frames.", run: program("./benchmarks/python")},
		{name: "browser", title: "The web page, with a 720p camera.", run: program("./benchmarks/browser")},
	}
}

// program returns a section's run function that runs the Go program at path.
func program(path string, args ...string) func(*bench) error {
	return func(*bench) error { return show(exec.Command("go", append([]string{"run", path}, args...)...)) }
}

func show(command *exec.Cmd) error {
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}

func choose(names []string) ([]section, error) {
	all := sections()
	if len(names) == 0 {
		return all, nil
	}
	var chosen []section
	for _, name := range names {
		switch at := slices.IndexFunc(all, func(s section) bool { return s.name == name }); {
		case name == "tracker":
			chosen = append(chosen, trackerSections()...)
		case at >= 0:
			chosen = append(chosen, all[at])
		default:
			return nil, fmt.Errorf("no section is called %q; -help lists them", name)
		}
	}
	return chosen, nil
}

func (s section) printTitle() { fmt.Printf("\n== %s: %s\n", s.name, s.title) }
