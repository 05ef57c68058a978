package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/chromedp/chromedp"
)

// opening times reports in Chromium, from the request for the page until it has been painted and is idle.
func opening(b *bench) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	defer cancel()
	browser, cancel := chromedp.NewContext(allocator)
	defer cancel()
	check(chromedp.Do(browser))

	open := func(name string, args ...string) {
		out := must(os.MkdirTemp(b.scratch, "report"))
		finish(exec.Command(built("harness"), append(args, "--out", out)...), nil)
		page := filepath.Join(out, "report.html")
		quickest := least(func() float64 { return millisecondsToOpen(browser, page) })
		b.note("opening: "+name, "%.0f ms, %.1f MB", quickest, float64(must(os.Stat(page)).Size())/1e6)
	}
	open("the demo", "run", "demo", "--mode", "sim")
	for _, f := range []feature{manyPartners, manyFaults, longRun, comparison} {
		for _, n := range []int{f.n, 10 * f.n} {
			open(fmt.Sprintf("%s: %d", f.name, n), b.arguments(f, n)...)
		}
	}
}

const whenIdle = `new Promise(done => requestAnimationFrame(() => requestIdleCallback(() => done(performance.now()))))`

func millisecondsToOpen(browser context.Context, page string) float64 {
	tab, cancel := chromedp.NewContext(browser)
	defer cancel()
	check(chromedp.Do(tab, chromedp.Navigate((&url.URL{Scheme: "file", Path: page}).String())))
	return must(chromedp.Run(tab, chromedp.Evaluate[float64](whenIdle, chromedp.EvalAwaitPromise)))
}
