package quality

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// WriteCOCO creates a folder, which must not exist yet, and stores the result
// there in COCO's bbob format, for its post-processor cocopp.
func (r *Result) WriteCOCO(folder string) error {
	// cocopp splits its index at these characters.
	if name := r.Solver.Name; name == "" || strings.ContainsAny(name, `'",=\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return badExperiment("the solver's name is %q; COCO's format needs one without quotes, commas, backslashes or '='", name)
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(folder)), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	for _, function := range distinct([]*Result{r}, functionOf) {
		for name, text := range r.cocoFiles(function) {
			path := filepath.Join(folder, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			if err := os.WriteFile(path, text, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

// cocoFiles returns the files of one function by name: an index with three
// lines for each dimension, and the two data files to which those point.
func (r *Result) cocoFiles(function int) map[string][]byte {
	files := map[string][]byte{}
	var index []byte
	for _, dim := range distinct([]*Result{r}, dimOf) {
		trials := r.Trials.Function(function).Dim(dim)
		if len(trials) == 0 {
			continue
		}
		stem := fmt.Sprintf("data_f%d/bbobexp_f%[1]d_DIM%d", function, dim)
		index = fmt.Appendf(index, "suite = 'bbob', funcId = %d, DIM = %d, Precision = %.3e, algId = '%s', logger = 'bbob', data_format = 'bbob-new2'\n",
			function, dim, finalTarget, r.Solver.Name)
		index = fmt.Appendf(index, "%% natgrad\n%s.dat", stem)
		for _, t := range trials {
			index = fmt.Appendf(index, ", %d:%d|%.1e", t.Instance, t.Evals, t.Gap)
			files[stem+".dat"] = appendRecords(files[stem+".dat"], t.descent, t.optimum)
			files[stem+".tdat"] = appendRecords(files[stem+".tdat"], t.clock, t.optimum)
		}
		index = append(index, '\n')
	}
	files[fmt.Sprintf("bbobexp_f%d.info", function)] = index
	return files
}

// appendRecords adds one trial, which the comment line sets apart from the one before.
func appendRecords(text []byte, records []record, optimum float64) []byte {
	text = fmt.Appendf(text, "%% f evaluations | g evaluations | best noise-free fitness - Fopt (%.12e) | measured fitness | best measured fitness\n", optimum)
	for _, r := range records {
		text = fmt.Appendf(text, "%d 0 %+.9e %+.9e %+.9e\n", r.evals, r.best-optimum, r.value, r.best)
	}
	return text
}
