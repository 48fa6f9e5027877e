//go:build !goexperiment.simd || !amd64

package prefilter

func (f *Filter) findNext(text string, start int) (int, AnchorID) {
	return f.findNextPortable(text, start)
}
