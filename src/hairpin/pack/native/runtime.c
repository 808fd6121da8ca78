/* What a C library would supply, and Zig's runtime lacks. */

/* Round to the nearest whole number, or to the even one. SSE2 has no instruction for that. */
double rint(double x) {
    const double whole = 0x1p52; /* a double this large has no bits for a fraction */
    const double size = __builtin_fabs(x);
    return size < whole ? __builtin_copysign((size + whole) - whole, x) : x;
}

#ifdef _WIN32
/* Windows calls this as it loads the library, which has nothing to set up. */
int DllMainCRTStartup(const void *module, unsigned reason, const void *reserved) {
    (void)module;
    (void)reason;
    (void)reserved;
    return 1;
}
#endif
