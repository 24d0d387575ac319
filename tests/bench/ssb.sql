-- The Star Schema Benchmark of Patrick O'Neil, Elizabeth O'Neil and Xuedong Chen, for DuckDB: order lines, flat with
-- attributes of their customer, supplier and part. Lines come by order key, so their dates are in no order.
CREATE MACRO scale() AS $rows / 6000000;
CREATE MACRO nation(n) AS [
  'ALGERIA', 'ETHIOPIA', 'KENYA', 'MOROCCO', 'MOZAMBIQUE',
  'ARGENTINA', 'BRAZIL', 'CANADA', 'PERU', 'UNITED STATES',
  'CHINA', 'INDIA', 'INDONESIA', 'JAPAN', 'VIETNAM',
  'FRANCE', 'GERMANY', 'ROMANIA', 'RUSSIA', 'UNITED KINGDOM',
  'EGYPT', 'IRAN', 'IRAQ', 'JORDAN', 'SAUDI ARABIA'][n];
CREATE MACRO region(n) AS ['AFRICA', 'AMERICA', 'ASIA', 'EUROPE', 'MIDDLE EAST'][(n + 4) // 5];
CREATE MACRO city(n, digit) AS rpad(nation(n), 9, ' ') || (digit - 1);

CREATE VIEW generated AS
WITH lines AS (
  -- Each eight lines are cut into two orders, which gives an order 1 to 7 lines.
  SELECT i, 1 + i // 8 * 2 + (i % 8 >= pick(i // 8, 1, 7))::INT AS lo_orderkey FROM range($first, $last) AS t(i)
), keyed AS (
  SELECT
    *,
    pick(lo_orderkey, 2, ceil(30000 * scale())) AS lo_custkey,
    pick(i, 3, ceil(2000 * scale())) AS lo_suppkey,
    pick(i, 4, 200000 * floor(1 + log2(greatest(1, scale())))) AS lo_partkey,
    pick(i, 5, 50) AS lo_quantity,
    pick(i, 6, 11) - 1 AS lo_discount
  FROM lines
), joined AS (
  SELECT
    *,
    90000 + lo_partkey // 10 % 20001 + 100 * (lo_partkey % 1000) AS price,
    pick(lo_custkey, 7, 25) AS customer_nation,
    pick(lo_suppkey, 8, 25) AS supplier_nation
  FROM keyed
)
SELECT
  DATE '1991-12-31' + pick(lo_orderkey, 9, 2406)::INT AS lo_orderdate,
  lo_orderkey,
  lo_custkey,
  lo_partkey,
  lo_suppkey,
  ['1-URGENT', '2-HIGH', '3-MEDIUM', '4-NOT SPECI', '5-LOW'][pick(lo_orderkey, 10, 5)] AS lo_orderpriority,
  ['AIR', 'FOB', 'MAIL', 'RAIL', 'REG AIR', 'SHIP', 'TRUCK'][pick(i, 11, 7)] AS lo_shipmode,
  lo_quantity,
  lo_quantity * price AS lo_extendedprice,
  lo_discount,
  lo_extendedprice * (100 - lo_discount) // 100 AS lo_revenue,
  6 * price // 10 AS lo_supplycost,
  pick(i, 12, 9) - 1 AS lo_tax,
  city(customer_nation, pick(lo_custkey, 13, 10)) AS c_city,
  nation(customer_nation) AS c_nation,
  region(customer_nation) AS c_region,
  city(supplier_nation, pick(lo_suppkey, 14, 10)) AS s_city,
  nation(supplier_nation) AS s_nation,
  region(supplier_nation) AS s_region,
  'MFGR#' || pick(lo_partkey, 15, 5) AS p_mfgr,
  p_mfgr || pick(lo_partkey, 16, 5) AS p_category,
  p_category || pick(lo_partkey, 17, 40) AS p_brand
FROM joined;
