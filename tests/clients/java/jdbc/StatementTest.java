import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.Test;

public class StatementTest extends Connected {
  @Test
  public void groups() throws SQLException {
    assertEquals(List.of("Göbekli Tepe|4000", "Newgrange|820"),
        lines(
            statement.executeQuery("SELECT page, SUM(added) FROM edits GROUP BY 1 ORDER BY 2 DESC LIMIT 2")));
    assertEquals(List.of(), lines(statement.executeQuery("SELECT page FROM edits WHERE added < 0")));
  }

  @Test
  public void runsSubqueries() throws SQLException {
    assertEquals(List.of("700", "4000"),
        lines(statement.executeQuery(
            "SELECT n FROM numbers WHERE n IN (SELECT added FROM edits WHERE added > 500)")));
  }

  @Test
  public void pagesThroughEveryRow() throws SQLException {
    statement.setFetchSize(3000);
    ResultSet rows = statement.executeQuery("SELECT n, padded FROM numbers");
    for (int n = 0; n < NUMBERS; n++) {
      assertEquals(n, firstRow(rows).getInt("n"));
      assertEquals(n, Integer.parseInt(rows.getString("padded")));
    }
    assertFalse(rows.next());
  }

  @Test
  public void readsTwoResultsByTurns() throws SQLException {
    ResultSet rising = statement.executeQuery("SELECT n FROM numbers WHERE n < 1000");
    ResultSet falling =
        connection.prepareStatement("SELECT n FROM numbers WHERE n < 1000 ORDER BY n DESC").executeQuery();
    for (int n = 0; n < 1000; n++) {
      assertEquals(List.of(n, 999 - n), List.of(firstRow(rising).getInt(1), firstRow(falling).getInt(1)));
    }
    assertFalse(rising.next() || falling.next());
  }

  @Test
  public void heedsMaxRows() throws SQLException {
    statement.setMaxRows(3);
    assertEquals(List.of("0", "1", "2"), lines(statement.executeQuery("SELECT n FROM numbers")));
    assertEquals(List.of("0"), lines(statement.executeQuery("SELECT n FROM numbers LIMIT 1")));
    statement.setMaxRows(5001);
    assertEquals(
        5001, lines(statement.executeQuery("SET sqlOuterLimit = 9000; SELECT n FROM numbers")).size());
  }

  @Test
  public void anErrorHasItsMessageAndLeavesTheStatementUsable() throws SQLException {
    assertFails("Column 'pgae' not found", () -> statement.executeQuery("SELECT pgae FROM edits"));
    assertFails("did you mean 'edits'", () -> connection.prepareStatement("SELECT * FROM edit"));
    statement.addBatch("SELECT 1");
    assertFails("Batches are not supported", statement::executeBatch);
    assertEquals(List.of("12"), lines(statement.executeQuery("SELECT COUNT(*) FROM edits")));
  }

  @Test
  public void takesTheCallsOfAConnectionPool() throws SQLException {
    connection.setAutoCommit(false);
    connection.setReadOnly(true);
    connection.setSchema("sys");
    assertEquals(List.of("1"), lines(statement.executeQuery("SELECT 1")));
    connection.commit();
    connection.rollback();
    assertFalse(connection.getAutoCommit());
    assertTrue(connection.isReadOnly());
    assertEquals("druid", connection.getSchema());
  }

  @Test
  public void closedStatementsDoNotCountTowardsTheLimit() throws SQLException {
    for (int round = 0; round < 40; round++) {
      try (PreparedStatement prepared = connection.prepareStatement("SELECT n FROM numbers")) {
        assertEquals(0, firstRow(prepared.executeQuery()).getInt(1));
      }
    }
    assertFails("Too many open statements", () -> {
      for (int round = 0; round < 40; round++) {
        connection.prepareStatement("SELECT 1");
      }
    });
  }

  @Test
  public void refusesProtobufByName() {
    for (String route : List.of("avatica-protobuf/", "avatica/")) {
      assertFails("protobuf serialization is not supported",
          () -> DriverManager.getConnection(SQL_URL + route + ";serialization=protobuf"));
    }
  }

  @Test
  public void outlivesARestartButForRowsHalfRead() throws SQLException, IOException {
    PreparedStatement prepared = connection.prepareStatement("SELECT COUNT(*) FROM edits WHERE editor = ?");
    prepared.setString(1, "ann");
    ResultSet halfRead = firstRow(connection.createStatement().executeQuery("SELECT n FROM numbers"));

    System.out.println("Restart the server");
    assertEquals("Done", new BufferedReader(new InputStreamReader(System.in)).readLine());

    assertEquals(List.of("5"), lines(prepared.executeQuery()));
    assertEquals(List.of("12"), lines(statement.executeQuery("SELECT COUNT(*) FROM edits")));
    assertFails("The result set is gone", () -> lines(halfRead));
  }
}
