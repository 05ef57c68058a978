package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// A feature is a command whose job grows with n. Time and memory may grow no faster.
type feature struct {
	name     string
	n        int
	scenario func(n int) string
	// command comes before the scenario's file and flags after it.
	command, flags string
}

func repeated(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i, i+1)
	}
	return strings.Join(items, ", ")
}

// sized makes a sim scenario of a text in which each _N_ stands for n.
func sized(text string) func(int) string {
	return func(n int) string { return "mode: sim\n" + strings.ReplaceAll(text, "_N_", fmt.Sprint(n)) }
}

const (
	steady  = "clients: 20\nload: {rate: 1000/s, duration: _N_s}\n"
	posts   = "clients: 20\nload: {rate: 1000/s, duration: _N_s, request: {method: POST, body: '{\"id\":\"${call.id}\"}'}}\n"
	flaky   = "partners: {api: {latency: {distribution: lognormal, p50: 20ms, p99: 120ms}, faults: [{status: 503, probability: 30%}]}}\n"
	retries = "policy: {retry: {}}"
	quietly = "--events off"
)

// These make the report grow too.
var (
	manyPartners = feature{"partners", 10, func(n int) string {
		return "mode: sim\nload: [" + repeated(n, "{partner: p%[1]d, rate: 100/s, duration: 100s}") + "]\npartners: {" +
			repeated(n, "p%[1]d: {latency: 20ms, faults: [{status: 503, from: 10s, until: 20s}]}") + "}\n" + retries
	}, "run", quietly}
	manyFaults = feature{"faults, one a second", 100, func(n int) string {
		return sized(steady+"partners: {api: {faults: ["+repeated(n, "{status: 503, probability: 30%%, from: %ds, until: %ds}")+"]}}\n")(n) + retries
	}, "run", quietly}
	longRun    = feature{"simulated minutes at 100/s", 144, sized("load: {rate: 100/s, duration: _N_m}\n" + flaky + retries), "run", quietly}
	comparison = feature{"compare, clients", 500, sized("clients: _N_\nload: {burst: _N_}\npartners: {api: {faults: [{status: 503, until: 5s}]}}\n" + retries), "compare", ""}
)

var features = []feature{
	{"plain GETs, thousands", 200, sized(steady + flaky + retries), "run", quietly},
	{"POSTs with the ledger, thousands", 200, sized(posts + flaky + retries), "run", quietly},
	{"a backlog, thousands of calls", 100, sized(steady + "partners: {api: {latency: 5ms, faults: [{status: 429, retryAfter: _N_s, until: 1s}]}}\npolicy: {extends: recommended}"), "run", quietly},
	manyPartners,
	manyFaults,
	longRun,
	{"retryOnResult, thousands", 100, sized(steady + "partners: {api: {faults: [{status: 200, probability: 30%, body: '{\"errorCode\":7,\"id\":\"${call.id}\"}'}]}}\npolicy: {retry: {retryOnResult: errorCode != 0}}"), "run", quietly},
	{"cache, thousands", 200, sized("clients: 20\nload: {rate: 1000/s, duration: _N_s, request: {path: '/${call.item}', items: 5000}}\n" + flaky + "policy: {cache: {}, retry: {}}"), "run", quietly},
	{"regions with a crash, thousands", 100, sized(posts + "partners: {api: {latency: 20ms, replication: {mode: async, lag: 2s}, regions: [{name: a, faults: [{process: crash, from: 20s, until: 60s}]}, {name: b}]}}\n" +
		"policy: {retry: {}, failover: {healthCheck: {}}}"), "run", quietly},
	{"a service for 3 s, calls/s", 200, func(n int) string {
		return fmt.Sprintf("service: {command: [%q], env: {PSP_URL: '${partners.psp.url}'}, quiet: 200ms}\npartners: {psp: {}}\n"+
			"load: {rate: %d/s, duration: 3s, request: {method: POST, path: /orders, body: '{\"order\":\"${call.id}\"}'}}", built("checkout"), n)
	}, "run", quietly},
	{"the event stream, thousands", 200, sized(steady + flaky + retries), "run", "--events all"},
	{"--vegeta, thousands", 200, sized(steady + flaky + retries), "run", quietly + " --vegeta results.bin"},
	comparison,
}

// everyFeature times each feature at its usual size and at ten times that, as users run it: on all cores.
func everyFeature(b *bench) {
	finish(exec.Command("go", "build", "-o", built("checkout"), "harness/examples/checkout"), nil)
	for _, f := range features {
		small, large := b.timed(f, f.n, nil), b.timed(f, 10*f.n, nil)
		b.note(fmt.Sprintf("%s: %d, %d", f.name, f.n, 10*f.n), "%.2f s, %.2f s; %.0f MB, %.0f MB", small.wall.Seconds(), large.wall.Seconds(), small.megabytes, large.megabytes)
	}
	one, two := b.timed(comparison, 10*comparison.n, []string{"GOMAXPROCS=1"}), b.timed(comparison, 10*comparison.n, []string{"GOMAXPROCS=2"})
	b.note("compare: two cores against one", "%.2f×", one.wall.Seconds()/two.wall.Seconds())

	quickest := func(args ...string) float64 {
		return 1000 * least(func() float64 {
			_, used := finish(exec.Command(built("harness"), args...), nil)
			return used.wall.Seconds()
		})
	}
	out := must(os.MkdirTemp(b.scratch, "demo"))
	b.note("start-up", "%.0f ms", quickest("--version"))
	b.note("the demo in sim, with its report", "%.0f ms", quickest("run", "demo", "--mode", "sim", "--out", out))
	b.note("drawing that report again", "%.0f ms", quickest("report", out))
}

func (b *bench) arguments(f feature, n int) []string {
	return append([]string{f.command, b.file("scenario.yaml", f.scenario(n))}, strings.Fields(f.flags)...)
}

func (b *bench) timed(f feature, n int, env []string) usage {
	command := exec.Command(built("harness"), b.arguments(f, n)...)
	command.Dir, command.Env = must(os.MkdirTemp(b.scratch, "wide")), append(os.Environ(), env...)
	defer os.RemoveAll(command.Dir)
	_, used := finish(command, nil)
	return used
}
