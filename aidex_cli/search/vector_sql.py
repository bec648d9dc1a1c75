"""Comparing stored vectors in SQL. A table of them has the columns `vector` and `signs`."""

import os

import apsw

# Each takes the vector to compare with as the first parameter.
SIGNS = "vec_quantize_binary(vec_int8(?1))"
SIGNS_APART = f"vec_distance_hamming(vec_bit(signs), {SIGNS})"
COSINE = "coalesce(1 - vec_distance_cosine(vec_int8(vector), vec_int8(?1)), 0)"


def load_extension(db: apsw.Connection) -> None:
    """Give a connection sqlite-vec's functions. Importing its package would load NumPy."""
    from importlib.util import find_spec

    if not db.execute("SELECT 1 FROM pragma_module_list WHERE name = 'vec0'").get:
        package = find_spec("sqlite_vec")
        assert package and package.origin
        db.config(apsw.SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1)
        db.load_extension(os.path.join(os.path.dirname(package.origin), "vec0"))
