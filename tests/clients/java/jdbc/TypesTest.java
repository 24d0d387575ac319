import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Connection;
import java.sql.Date;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.TimeZone;
import org.junit.Test;

/** Values on their way out in rows, and on their way in as parameters. */
public class TypesTest extends Connected {
  private interface Binding {
    void bind(PreparedStatement prepared) throws SQLException;
  }

  private static Calendar calendarOf(String zone) {
    return Calendar.getInstance(TimeZone.getTimeZone(zone));
  }

  private List<String> addedWhere(String condition, Binding binding) throws SQLException {
    try (PreparedStatement prepared =
             connection.prepareStatement("SELECT added FROM edits WHERE " + condition)) {
      binding.bind(prepared);
      return lines(prepared.executeQuery());
    }
  }

  private void assertFinds(String added, String condition, Binding binding) throws SQLException {
    assertEquals(condition, List.of(added), addedWhere(condition, binding));
  }

  @Test
  public void describesColumns() throws SQLException {
    ResultSetMetaData columns =
        connection
            .prepareStatement("SELECT __time, CAST(__time AS DATE) AS d, page,"
                + " added, score, CAST(score AS FLOAT) AS f, added > 1 AS b, ARRAY[added] AS a FROM edits")
            .getMetaData();
    List<String> described = new ArrayList<>();
    for (int at = 1; at <= columns.getColumnCount(); at++) {
      described.add(
          columns.getColumnLabel(at) + " " + columns.getColumnTypeName(at) + " " + columns.getColumnType(at));
    }
    assertEquals(List.of("__time TIMESTAMP 93", "d DATE 91", "page VARCHAR 12", "added BIGINT -5",
                     "score DOUBLE 8", "f FLOAT 6", "b BOOLEAN 16", "a ARRAY 2003"),
        described);
  }

  @Test
  public void readsNumbersAndBooleans() throws SQLException {
    ResultSet row = firstRow(statement.executeQuery("SELECT 9223372036854775797 + added, score,"
        + " CAST(0.1 AS FLOAT), 1.25, added = 10, added = 11, -EXP(added * 100) FROM edits LIMIT 1"));
    assertEquals(Long.MAX_VALUE, row.getLong(1));
    assertEquals(0.5, row.getDouble(2), 0);
    assertEquals(0.1f, row.getFloat(3), 0);
    assertEquals(new BigDecimal("1.25"), row.getBigDecimal(4));
    assertEquals(List.of(true, false), List.of(row.getObject(5), row.getBoolean(6)));
    assertEquals(Double.NEGATIVE_INFINITY, row.getDouble(7), 0);
  }

  @Test
  public void readsNulls() throws SQLException {
    ResultSet row = firstRow(statement.executeQuery("SELECT score, country, score > 1, NULL,"
        + " TIME_PARSE(country), STRING_TO_ARRAY(country, ',') FROM edits WHERE added = 6"));
    assertEquals(0, row.getDouble(1), 0);
    assertTrue(row.wasNull());
    for (int column = 1; column <= 6; column++) {
      assertNull(row.getObject(column));
    }
  }

  @Test
  public void readsAnArrayOfDecimals() throws SQLException {
    Object decimals = firstRow(statement.executeQuery("SELECT ARRAY[1.5, 2]")).getArray(1).getArray();
    assertEquals(1.5, ((Number) java.lang.reflect.Array.get(decimals, 0)).doubleValue(), 0);
  }

  @Test
  public void readsArraysAndMultiValues() throws SQLException {
    ResultSet row =
        firstRow(statement.executeQuery("SELECT MV_TO_ARRAY(tags), ARRAY[added, NULL, 5000000000],"
            + " ARRAY[score, 2], tags FROM edits LIMIT 1"));
    assertEquals(List.of("history", "stone"), List.of((Object[]) row.getArray(1).getArray()));
    assertEquals(Types.BIGINT, row.getArray(2).getBaseType());
    assertEquals("[10, null, 5000000000]", row.getObject(2).toString());
    assertEquals("[0.5, 2.0]", row.getObject(3).toString());
    assertEquals("[\"history\",\"stone\"]", row.getString(4));
  }

  @Test
  public void timesAreThoseOfTheConnectionsZone() throws SQLException {
    Instant instant = Instant.parse("2024-01-01T20:45:59Z");
    String sql = "SELECT __time, CAST(__time AS DATE) FROM edits WHERE __time = ?";
    try (Connection india = connect("Asia/Kolkata")) {
      PreparedStatement prepared = india.prepareStatement(sql);
      prepared.setTimestamp(1, Timestamp.from(instant), calendarOf("Asia/Kolkata"));
      ResultSet row = firstRow(prepared.executeQuery());
      assertEquals(instant, row.getTimestamp(1, calendarOf("Asia/Kolkata")).toInstant());
      assertEquals(Timestamp.valueOf("2024-01-02 02:15:59"), row.getTimestamp(1));
      assertEquals(Date.valueOf("2024-01-02"), row.getDate(2));
      assertFalse(row.next());
    }
    ResultSet early =
        firstRow(statement.executeQuery("SELECT TIMESTAMP '1969-12-31 23:59:59.250', DATE '1969-12-31'"));
    assertEquals(Timestamp.valueOf("1969-12-31 23:59:59.25"), early.getObject(1));
    assertEquals("1969-12-31", early.getString(2));
  }

  @Test
  public void bindsNumbers() throws SQLException {
    assertFinds("57", "added = ?", prepared -> prepared.setByte(1, (byte) 57));
    assertFinds("700", "added = ?", prepared -> prepared.setShort(1, (short) 700));
    assertFinds("4000", "added > ?", prepared -> prepared.setInt(1, 700));
    assertFinds("1", "9223372036854775807 - added = ?", prepared -> prepared.setLong(1, Long.MAX_VALUE - 1));
    assertFinds("57", "score = ?", prepared -> prepared.setFloat(1, 0.25f));
    assertFinds("200", "score = ?", prepared -> prepared.setDouble(1, 1.25));
    assertFinds("4000", "score = ?", prepared -> prepared.setBigDecimal(1, new BigDecimal("3.75")));
    assertFinds("81", "added = ?", prepared -> prepared.setObject(1, new BigDecimal("81")));
    assertFinds("13", "added = ?", prepared -> prepared.setString(1, "13"));
    assertFinds("10", "TRUE LIMIT ?", prepared -> prepared.setInt(1, 1));
  }

  @Test
  public void bindsTextBooleansAndNull() throws SQLException {
    assertFinds("1", "page = ?", prepared -> prepared.setString(1, "O'Hare's 100%"));
    assertFinds("4000", "page LIKE ?", prepared -> prepared.setObject(1, "Gö%"));
    assertFinds("1", "(added > 1) = ?", prepared -> prepared.setBoolean(1, false));
    assertFinds("6", "score IS NOT DISTINCT FROM ?", prepared -> prepared.setNull(1, Types.DOUBLE));
  }

  @Test
  public void bindsTimes() throws SQLException {
    Timestamp exact = Timestamp.valueOf("2024-01-02 03:04:05.678");
    assertFinds("6", "__time = ?", prepared -> prepared.setTimestamp(1, exact));
    assertFinds("6", "__time = ?", prepared -> prepared.setObject(1, new java.util.Date(exact.getTime())));
    assertFinds(
        "120", "CAST(__time AS DATE) = ?", prepared -> prepared.setDate(1, Date.valueOf("2024-02-29")));
    assertFinds("1", "__time > ?", prepared -> prepared.setString(1, "2024-03-31 01:30:00"));
  }

  @Test
  public void bindsArrays() throws SQLException {
    Array numbers = connection.createArrayOf("BIGINT", new Long[] {2L, 81L, null});
    Array texts = connection.createArrayOf("VARCHAR", new String[] {"TR", "XX"});
    assertFinds("81", "SCALAR_IN_ARRAY(added, ?)", prepared -> prepared.setArray(1, numbers));
    assertFinds("4000", "ARRAY_CONTAINS(?, country)", prepared -> prepared.setArray(1, texts));
  }

  @Test
  public void refusesWhatHasNoSqlType() {
    assertFails("no TIME type", () -> addedWhere("page = ?", prepared -> prepared.setTime(1, new Time(0))));
    assertFails(
        "no binary type", () -> addedWhere("page = ?", prepared -> prepared.setBytes(1, new byte[1])));
    assertFails("No value is bound to parameter 2",
        () -> addedWhere("page = ? AND added = ?", prepared -> prepared.setString(1, "")));
  }

  @Test
  public void describesParametersAndRunsAgain() throws SQLException {
    PreparedStatement prepared =
        connection.prepareStatement("SELECT COUNT(*) FROM edits WHERE editor = ? AND added > ?");
    ParameterMetaData parameters = prepared.getParameterMetaData();
    assertEquals(List.of(2, Types.VARCHAR, Types.BIGINT),
        List.of(
            parameters.getParameterCount(), parameters.getParameterType(1), parameters.getParameterType(2)));
    prepared.setString(1, "ann");
    prepared.setLong(2, 50);
    assertEquals(List.of("3"), lines(prepared.executeQuery()));
    prepared.setString(1, "cy");
    assertEquals(List.of("0"), lines(prepared.executeQuery()));
  }
}
