import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;
import org.junit.After;
import org.junit.Before;
import org.junit.function.ThrowingRunnable;

/** Gives each test a connection and a statement. */
public abstract class Connected {
  static final String SQL_URL =
      "jdbc:avatica:remote:url=http://" + System.getProperty("henge.address") + "/druid/v2/sql/";
  static final int NUMBERS = 60_000;

  Connection connection;
  Statement statement;

  @Before
  public void open() throws SQLException {
    connection = connect("UTC");
    statement = connection.createStatement();
  }

  @After
  public void close() throws SQLException {
    connection.close();
  }

  static Connection connect(String zone) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("sqlTimeZone", zone);
    properties.setProperty("user", "anyone");
    return DriverManager.getConnection(SQL_URL + "avatica/;transparent_reconnection=true", properties);
  }

  /** Each row as the text of those columns, or of all if none is named. Closes the result set. */
  static List<String> lines(ResultSet rows, String... columns) throws SQLException {
    try (rows) {
      List<String> lines = new ArrayList<>();
      int count = columns.length > 0 ? columns.length : rows.getMetaData().getColumnCount();
      while (rows.next()) {
        StringJoiner line = new StringJoiner("|");
        for (int column = 0; column < count; column++) {
          line.add(columns.length > 0 ? rows.getString(columns[column]) : rows.getString(column + 1));
        }
        lines.add(line.toString());
      }
      return lines;
    }
  }

  static ResultSet firstRow(ResultSet rows) throws SQLException {
    assertTrue(rows.next());
    return rows;
  }

  /** Where a statement cannot be prepared, the driver has the server's message only in the stack trace. */
  static void assertFails(String text, ThrowingRunnable call) {
    StringWriter trace = new StringWriter();
    assertThrows(Exception.class, call).printStackTrace(new PrintWriter(trace));
    assertTrue(trace.toString(), trace.toString().contains(text));
  }
}
