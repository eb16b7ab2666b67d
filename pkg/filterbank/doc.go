// Package filterbank describes banks of linear filters and reduces each to one
// spectral weight.
//
// With h_l the filters, let H = Σ_l |DFT(h_l)|². By Parseval's theorem, the
// single convolution whose spectrum is H^½ gives patches the same inner
// products as their stacked circular convolutions with every filter. Distances,
// and so PCA, under a bank therefore cost the same for 4 filters as for 1,024.
package filterbank
