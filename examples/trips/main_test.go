package main

func Example() {
	main()
	// Output: [{Lima 12} {Oslo 11.5}]
}
