import java.util.Scanner;

/** Pushes its standard input through the class that docs/tranquility.md shows. */
public final class PushLines {
  public static void main(String[] arguments) throws Exception {
    var pusher = new HengePusher(arguments[0]);
    for (var lines = new Scanner(System.in, "UTF-8"); lines.hasNextLine();) {
      pusher.add(lines.nextLine());
    }
    pusher.flush();
  }
}
