package quality

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// Report writes tables that compare results. For each dimension they give the
// expected running times to 1e-7 and the share of targets reached. A last table
// sets the times beside the published ones, where there are any.
func Report(w io.Writer, results ...*Result) error {
	var text bytes.Buffer
	for _, dim := range distinct(results, dimOf) {
		fmt.Fprintf(&text, "Dimension %d: expected evaluations to 1e-7 ± standard error (successes/trials)\n", dim)
		text.WriteString(table(runtimeRows(results, dim)) + "\n")
	}
	if rows := publishedRows(results); len(rows) > 1 {
		text.WriteString("Beside the figures published by the COCO platform\n" + table(rows) + "\n")
	}
	_, err := w.Write(bytes.TrimSuffix(text.Bytes(), []byte("\n")))
	return err
}

func dimOf(t Trial) int      { return t.Dim }
func functionOf(t Trial) int { return t.Function }

// distinct returns the values of a key among all trials, ascending.
func distinct(results []*Result, key func(Trial) int) []int {
	var all []int
	for _, r := range results {
		for _, t := range r.Trials {
			all = append(all, key(t))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func runtimeRows(results []*Result, dim int) [][]string {
	row := func(label string, cell func(name string, trials Trials) string) []string {
		cells := []string{label}
		for _, r := range results {
			if trials := r.Trials.Dim(dim); len(trials) > 0 {
				cells = append(cells, cell(r.Solver.Name, trials))
			}
		}
		return cells
	}
	rows := [][]string{row("function", func(name string, _ Trials) string { return name })}
	for _, function := range distinct(results, functionOf) {
		rows = append(rows, row(fmt.Sprint("f", function), func(_ string, trials Trials) string {
			return runtimeCell(trials.Function(function))
		}))
	}
	return append(rows, row("targets reached", func(_ string, trials Trials) string {
		return fmt.Sprintf("%.1f%%", 100*trials.Share(math.Inf(1)))
	}))
}

func runtimeCell(trials Trials) string {
	ert, text := trials.ERT(publishedTarget), "-"
	if ert.Successes > 0 {
		text = fmt.Sprintf("%.0f", ert.Evals)
	}
	if ert.Successes > 1 {
		text += fmt.Sprintf(" ± %.0f%%", 100*ert.StdErr/ert.Evals)
	}
	return fmt.Sprintf("%s (%d/%d)", text, ert.Successes, len(trials))
}

func publishedRows(results []*Result) [][]string {
	rows := [][]string{{"solver", "reference", "function", "dim", "measured", "published", "ratio"}}
	for _, r := range results {
		dims := distinct([]*Result{r}, dimOf)
		for _, p := range publications {
			for i, function := range publishedFunctions {
				for _, dim := range dims {
					published, trials := p.evals[dim][i], r.Trials.Function(function).Dim(dim)
					if p.method != r.Solver.method || published == 0 || len(trials) == 0 {
						continue
					}
					rows = append(rows, []string{
						r.Solver.Name, p.name, fmt.Sprint("f", function), fmt.Sprint(dim), runtimeCell(trials),
						fmt.Sprintf("%.0f", published), fmt.Sprintf("%.2f", trials.ERT(publishedTarget).Evals/published),
					})
				}
			}
		}
	}
	return rows
}

func table(rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, cells := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")+"\t") // a Builder cannot fail
	}
	_ = w.Flush()
	return text.String()
}
