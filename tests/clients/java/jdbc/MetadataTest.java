import static org.junit.Assert.assertEquals;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import org.junit.Before;
import org.junit.Test;

public class MetadataTest extends Connected {
  private DatabaseMetaData database;

  @Before
  public void describe() throws SQLException {
    database = connection.getMetaData();
  }

  @Test
  public void listsCatalogsAndSchemas() throws SQLException {
    assertEquals(List.of("druid"), lines(database.getCatalogs(), "TABLE_CAT"));
    assertEquals(
        List.of("INFORMATION_SCHEMA", "druid", "lookup", "sys"), lines(database.getSchemas(), "TABLE_SCHEM"));
    assertEquals(List.of("sys|druid"), lines(database.getSchemas("druid", "s%")));
    assertEquals(List.of(), lines(database.getSchemas("other", null)));
  }

  @Test
  public void listsTables() throws SQLException {
    assertEquals(List.of("SYSTEM_TABLE", "TABLE"), lines(database.getTableTypes(), "TABLE_TYPE"));
    assertEquals(List.of("druid|druid|edits", "druid|druid|numbers"),
        lines(database.getTables(null, null, "%", new String[] {"TABLE", "VIEW"}), "TABLE_CAT", "TABLE_SCHEM",
            "TABLE_NAME"));
    assertEquals(List.of("server_segments|SYSTEM_TABLE"),
        lines(database.getTables("druid", "sys", "server\\_%", null), "TABLE_NAME", "TABLE_TYPE"));
    assertEquals(List.of(), lines(database.getTables(null, null, "o'clock", null)));
  }

  @Test
  public void listsColumns() throws SQLException {
    assertEquals(List.of("1|__time|93|TIMESTAMP|0", "2|n|-5|BIGINT|1", "3|padded|12|VARCHAR|1"),
        lines(database.getColumns(null, "druid", "numbers", null), "ORDINAL_POSITION", "COLUMN_NAME",
            "DATA_TYPE", "TYPE_NAME", "NULLABLE"));
    ResultSet score = firstRow(database.getColumns(null, "druid", "%", "sc_re"));
    assertEquals(List.of(24, Types.DOUBLE), List.of(score.getMetaData().getColumnCount(), score.getInt(5)));
  }

  @Test
  public void listsTypes() throws SQLException {
    List<String> types =
        lines(database.getTypeInfo(), "TYPE_NAME", "DATA_TYPE", "LITERAL_PREFIX", "CASE_SENSITIVE");
    assertEquals(List.of("BIGINT|-5|null|false", "VARCHAR|12|'|true", "TIMESTAMP|93|TIMESTAMP '|false"),
        List.of(types.get(0), types.get(5), types.get(8)));
    assertEquals(18, database.getTypeInfo().getMetaData().getColumnCount());
  }

  @Test
  public void hasNoKeysIndexesOrProcedures() throws SQLException {
    assertEquals(List.of(), lines(database.getPrimaryKeys(null, "druid", "edits")));
    assertEquals(List.of(), lines(database.getImportedKeys(null, "druid", "edits")));
    assertEquals(List.of(), lines(database.getExportedKeys(null, "druid", "edits")));
    assertEquals(List.of(), lines(database.getIndexInfo(null, "druid", "edits", false, false)));
    assertEquals(List.of(), lines(database.getProcedures(null, null, "%")));
  }

  @Test
  public void hasProperties() throws SQLException {
    assertEquals("EXPLAIN,LIMIT,OFFSET,PLAN", database.getSQLKeywords());
    assertEquals(Connection.TRANSACTION_NONE, database.getDefaultTransactionIsolation());
    assertEquals("", database.getNumericFunctions());
  }

  @Test
  public void resultsThatAreLeftOpenUseUpNoStatements() throws SQLException {
    for (int round = 0; round < 40; round++) {
      assertEquals("druid", firstRow(database.getCatalogs()).getString(1));
    }
  }
}
