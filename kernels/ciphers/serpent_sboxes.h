/*
 * Serpent's S-boxes as circuits: the output of `serpent-search 1 60`, a program that is kept in
 * the history as scripts/serpent-search.c of commit 02f7fbc.
 *
 * Each computes S(x) ^ S(0), which takes no NOT; the round keys make up for S(0).
 * Above each is its cost: gates if three inputs are allowed, gates if two are, and depth.
 */

/* 9 ternary, 15 binary, depth 12 */
GC_DEVICE void serpent_sbox0(gc_word x[4])
{
    gc_word t0 = x[3] ^ ((x[3] ^ x[0]) & ~x[1]);
    gc_word t1 = x[2] ^ (x[3] ^ x[0]);
    gc_word t2 = x[1] ^ (x[0] & x[3]);
    gc_word t3 = t2 ^ (t1 & ~t0);
    gc_word t4 = t3 & (t0 ^ t1);
    gc_word t5 = t0 ^ t4;
    gc_word t6 = t4 ^ t1;
    gc_word t7 = t3 ^ x[2];
    gc_word t8 = t2 ^ t1;
    x[0] = t5, x[1] = t6, x[2] = t7, x[3] = t8;
}

/* 9 ternary, 14 binary, depth 11 */
GC_DEVICE void serpent_sbox1(gc_word x[4])
{
    gc_word t0 = x[2] ^ (x[1] & ~x[0]);
    gc_word t1 = x[0] ^ (x[3] ^ x[1]);
    gc_word t2 = x[1] ^ (t1 & ~x[3]);
    gc_word t3 = t1 | (t0 ^ t2);
    gc_word t4 = t1 ^ (t0 | t2);
    gc_word t5 = t3 ^ t4;
    gc_word t6 = t4 ^ t2;
    gc_word t7 = x[3] ^ t0;
    gc_word t8 = t0 ^ t4;
    x[0] = t5, x[1] = t6, x[2] = t7, x[3] = t8;
}

/* 10 ternary, 13 binary, depth 9 */
GC_DEVICE void serpent_sbox2(gc_word x[4])
{
    gc_word t0 = x[2] ^ x[1];
    gc_word t1 = x[3] ^ (x[0] & x[2]);
    gc_word t2 = t0 ^ t1;
    gc_word t3 = x[1] ^ (x[3] | x[0]);
    gc_word t4 = x[0] ^ t0;
    gc_word t5 = t1 ^ (t3 & t4);
    gc_word t6 = t4 ^ (t1 | t3);
    gc_word t7 = t5 ^ t6;
    gc_word t8 = t3 ^ t6;
    x[0] = t2, x[1] = t7, x[2] = t5, x[3] = t8;
}

/* 11 ternary, 15 binary, depth 12 */
GC_DEVICE void serpent_sbox3(gc_word x[4])
{
    gc_word t0 = x[2] ^ (x[1] & ~x[3]);
    gc_word t1 = x[0] ^ (t0 & ~(x[0] & x[1]));
    gc_word t2 = x[1] ^ x[0];
    gc_word t3 = t1 ^ (x[3] | t2);
    gc_word t4 = t2 ^ (t3 & ~t0);
    gc_word t5 = x[1] ^ (x[3] ^ t1);
    gc_word t6 = t0 ^ (t5 & t4);
    gc_word t7 = t3 ^ t6;
    x[0] = t4, x[1] = t7, x[2] = t5, x[3] = t6;
}

/* 10 ternary, 14 binary, depth 10 */
GC_DEVICE void serpent_sbox4(gc_word x[4])
{
    gc_word t0 = x[0] ^ (x[1] ^ x[3]);
    gc_word t1 = x[2] ^ (x[0] & ~x[3]);
    gc_word t2 = t1 ^ (t0 | x[1]);
    gc_word t3 = t2 | (t1 ^ x[0]);
    gc_word t4 = t1 ^ (t3 & ~t0);
    gc_word t5 = t4 ^ x[3];
    gc_word t6 = t0 ^ t3;
    gc_word t7 = t0 ^ (t2 & ~x[1]);
    x[0] = t2, x[1] = t5, x[2] = t6, x[3] = t7;
}

/* 10 ternary, 14 binary, depth 10 */
GC_DEVICE void serpent_sbox5(gc_word x[4])
{
    gc_word t0 = x[0] ^ (x[1] ^ x[3]);
    gc_word t1 = x[2] ^ (x[1] & ~x[0]);
    gc_word t2 = t1 ^ (t0 & x[3]);
    gc_word t3 = t0 ^ (t1 & ~x[3]);
    gc_word t4 = (t1 ^ x[0]) & ~t2;
    gc_word t5 = t4 ^ t0;
    gc_word t6 = x[1] ^ (t4 | t0);
    gc_word t7 = t6 ^ t1;
    x[0] = t2, x[1] = t3, x[2] = t5, x[3] = t7;
}

/* 9 ternary, 16 binary, depth 12 */
GC_DEVICE void serpent_sbox6(gc_word x[4])
{
    gc_word t0 = x[2] ^ (x[0] & x[3]);
    gc_word t1 = x[1] ^ (x[0] ^ x[3]);
    gc_word t2 = (x[0] ^ t0) & ~(x[0] ^ t1);
    gc_word t3 = (t0 ^ x[3]) | (t0 ^ t1);
    gc_word t4 = t1 & (t2 ^ t3);
    gc_word t5 = t2 ^ t4;
    gc_word t6 = t0 ^ x[1];
    gc_word t7 = t4 ^ t3;
    gc_word t8 = t4 ^ t0;
    x[0] = t5, x[1] = t6, x[2] = t7, x[3] = t8;
}

/* 10 ternary, 15 binary, depth 13 */
GC_DEVICE void serpent_sbox7(gc_word x[4])
{
    gc_word t0 = x[3] ^ (x[2] & ~x[1]);
    gc_word t1 = x[2] ^ x[1];
    gc_word t2 = t1 ^ (x[0] & ~t0);
    gc_word t3 = x[0] ^ (t0 | (x[0] & ~t1));
    gc_word t4 = t3 ^ (x[2] & ~t0);
    gc_word t5 = t0 ^ (t2 & t4);
    gc_word t6 = t5 ^ t4;
    gc_word t7 = x[1] ^ t3;
    gc_word t8 = t5 ^ t2;
    x[0] = t6, x[1] = t7, x[2] = t8, x[3] = t2;
}

/* 9 ternary, 14 binary, depth 7 */
GC_DEVICE void serpent_inverse0(gc_word x[4])
{
    gc_word t0 = x[2] ^ (x[1] | x[0]);
    gc_word t1 = x[0] ^ (x[3] ^ x[1]);
    gc_word t2 = x[1] ^ (x[3] & t1);
    gc_word t3 = t1 ^ (t2 & ~t0);
    gc_word t4 = t0 ^ t3;
    gc_word t5 = (t2 ^ t0) & ~t1;
    gc_word t6 = t5 ^ t3;
    gc_word t7 = x[3] ^ t0;
    gc_word t8 = t2 ^ t3;
    x[0] = t4, x[1] = t6, x[2] = t7, x[3] = t8;
}

/* 10 ternary, 13 binary, depth 8 */
GC_DEVICE void serpent_inverse1(gc_word x[4])
{
    gc_word t0 = x[1] ^ x[3];
    gc_word t1 = t0 ^ x[2];
    gc_word t2 = x[3] ^ (x[0] | t0);
    gc_word t3 = x[0] ^ (t2 & x[2]);
    gc_word t4 = t3 ^ (t1 & ~t2);
    gc_word t5 = t4 & (t1 ^ t2);
    gc_word t6 = t5 ^ t1;
    gc_word t7 = t5 ^ t2;
    gc_word t8 = t3 ^ t0;
    x[0] = t6, x[1] = t7, x[2] = t8, x[3] = t4;
}

/* 9 ternary, 15 binary, depth 9 */
GC_DEVICE void serpent_inverse2(gc_word x[4])
{
    gc_word t0 = x[2] ^ (x[3] & ~x[1]);
    gc_word t1 = x[3] ^ (x[1] | t0);
    gc_word t2 = t1 ^ x[0];
    gc_word t3 = x[1] ^ (t0 & x[3]);
    gc_word t4 = t0 ^ (x[0] & t3);
    gc_word t5 = t3 ^ t4;
    gc_word t6 = t4 ^ x[0];
    gc_word t7 = (x[0] ^ t1) & ~(x[0] ^ t4);
    gc_word t8 = t3 ^ t7;
    x[0] = t2, x[1] = t5, x[2] = t6, x[3] = t8;
}

/* 10 ternary, 15 binary, depth 8 */
GC_DEVICE void serpent_inverse3(gc_word x[4])
{
    gc_word t0 = x[0] ^ (x[1] & ~x[2]);
    gc_word t1 = x[1] ^ x[2];
    gc_word t2 = t1 ^ (t0 | x[3]);
    gc_word t3 = x[3] ^ ((x[3] | t1) & ~t0);
    gc_word t4 = t3 ^ (x[1] & ~t0);
    gc_word t5 = t0 ^ (t4 & ~t2);
    gc_word t6 = t5 ^ t2;
    gc_word t7 = x[2] ^ t3;
    gc_word t8 = t5 ^ t4;
    x[0] = t2, x[1] = t6, x[2] = t7, x[3] = t8;
}

/* 11 ternary, 14 binary, depth 8 */
GC_DEVICE void serpent_inverse4(gc_word x[4])
{
    gc_word t0 = x[2] ^ (x[1] & ~x[0]);
    gc_word t1 = t0 | x[3];
    gc_word t2 = x[1] ^ (t0 & x[3]);
    gc_word t3 = t2 ^ (t1 & ~x[0]);
    gc_word t4 = t0 ^ (x[3] & ~t3);
    gc_word t5 = x[3] ^ (x[0] & ~t2);
    gc_word t6 = t4 ^ t5;
    gc_word t7 = t2 ^ (t5 | x[2]);
    x[0] = t6, x[1] = t3, x[2] = t7, x[3] = t4;
}

/* 11 ternary, 14 binary, depth 7 */
GC_DEVICE void serpent_inverse5(gc_word x[4])
{
    gc_word t0 = x[0] ^ (x[2] | x[1]);
    gc_word t1 = x[3] ^ t0;
    gc_word t2 = x[1] ^ (t1 & x[0]);
    gc_word t3 = x[0] & ~x[1];
    gc_word t4 = x[2] ^ (t1 & ~t3);
    gc_word t5 = t2 ^ t4;
    gc_word t6 = t4 ^ t3;
    gc_word t7 = t0 ^ (t4 & t2);
    gc_word t8 = x[0] | x[2];
    gc_word t9 = t8 ^ t2;
    x[0] = t5, x[1] = t6, x[2] = t7, x[3] = t9;
}

/* 9 ternary, 15 binary, depth 7 */
GC_DEVICE void serpent_inverse6(gc_word x[4])
{
    gc_word t0 = x[3] ^ (x[0] & ~x[2]);
    gc_word t1 = x[3] ^ (x[2] & ~x[0]);
    gc_word t2 = x[0] ^ (t1 & ~t0);
    gc_word t3 = t0 ^ (t2 & ~x[1]);
    gc_word t4 = t2 ^ t3;
    gc_word t5 = t1 ^ x[1];
    gc_word t6 = (t2 ^ t0) | (t2 ^ x[1]);
    gc_word t7 = t6 ^ t1;
    gc_word t8 = t3 ^ x[1];
    x[0] = t4, x[1] = t5, x[2] = t7, x[3] = t8;
}

/* 11 ternary, 15 binary, depth 8 */
GC_DEVICE void serpent_inverse7(gc_word x[4])
{
    gc_word t0 = x[0] & x[3];
    gc_word t1 = t0 ^ (x[3] | x[2]);
    gc_word t2 = x[0] ^ (x[3] & x[2]);
    gc_word t3 = t2 ^ (x[1] | t1);
    gc_word t4 = t1 ^ t3;
    gc_word t5 = x[1] ^ (t3 | t0);
    gc_word t6 = x[3] ^ (t3 | t1);
    gc_word t7 = t6 ^ t5;
    gc_word t8 = t1 ^ (t5 & ~t6);
    x[0] = t4, x[1] = t5, x[2] = t7, x[3] = t8;
}
