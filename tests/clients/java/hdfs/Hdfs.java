import java.io.File;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs HDFS on loopback in the first folder, with a copy of the second as /data, until its input ends. */
public class Hdfs {
  public static void main(String[] folders) throws Exception {
    var settings = new HdfsConfiguration();
    // So small that listings take several pages, and files several blocks.
    settings.setInt("dfs.ls.limit", 2);
    settings.setInt("dfs.namenode.fs-limits.min-block-size", 0);
    settings.setInt("dfs.blocksize", 128 * 1024);
    // Closing a file would often wait 400 ms.
    settings.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 10);
    settings.setInt("dfs.client.block.write.locateFollowingBlock.retries", 12);
    var cluster = new MiniDFSCluster.Builder(settings, new File(folders[0])).build();

    var files = cluster.getFileSystem();
    files.copyFromLocalFile(new Path(folders[1]), new Path("/data"));
    files.setOwner(new Path("/data/private"), "alice", "alice");
    files.setPermission(new Path("/data/private"), new FsPermission("700"));

    int nameNodePort = cluster.getNameNode().getHttpAddress().getPort();
    System.out.println("Ports " + nameNodePort + " " + cluster.getDataNodes().get(0).getInfoPort());
    System.in.read();
    Runtime.getRuntime().halt(0);
  }
}
