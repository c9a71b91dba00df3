package example.executor;

import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where the admins are, and who this executor is. {@code name} stays the same across restarts. The last three are paths
 * of PEM files, or empty; a CA or a certificate turns TLS on.
 */
public record Settings(
    List<String> admins,
    String app,
    String token,
    String name,
    List<String> labels,
    int capacity,
    Duration gracePeriod,
    String ca,
    String clientCert,
    String clientKey) {

  public Settings {
    if (app.isEmpty() || token.isEmpty() && clientCert.isEmpty()) {
      throw new IllegalArgumentException(
          "An executor needs TICKWHEEL_APP, and TICKWHEEL_TOKEN or a client certificate.");
    }
    if (clientCert.isEmpty() != clientKey.isEmpty()) {
      throw new IllegalArgumentException("A client certificate and its key go together: give both or neither.");
    }
  }

  public static Settings fromEnvironment() throws IOException {
    return new Settings(
        List.of((get("ADMIN").isEmpty() ? "localhost:7070" : get("ADMIN")).split("[,\\s]+")),
        get("APP"),
        get("TOKEN"),
        get("NAME").isEmpty() ? InetAddress.getLocalHost().getHostName() : get("NAME"),
        Stream.of(get("LABELS").split(",")).filter(label -> !label.isBlank()).toList(),
        100,
        Duration.ofSeconds(20),
        get("CA"),
        get("CLIENT_CERT"),
        get("CLIENT_KEY"));
  }

  /** Without the token. */
  @Override
  public String toString() {
    return name + " of " + app;
  }

  Metadata metadata() {
    var metadata = new Metadata();
    metadata.put(Metadata.Key.of("xxl-job-appname", Metadata.ASCII_STRING_MARSHALLER), app);
    if (!token.isEmpty()) {
      metadata.put(Metadata.Key.of("xxl-job-access-token", Metadata.ASCII_STRING_MARSHALLER), token);
    }
    return metadata;
  }

  /** Reads the files at each connect, so that renewed ones need no restart. */
  ChannelCredentials transport() throws IOException {
    if (ca.isEmpty() && clientCert.isEmpty()) {
      return InsecureChannelCredentials.create();
    }
    var tls = TlsChannelCredentials.newBuilder();
    if (!ca.isEmpty()) {
      tls.trustManager(new File(ca));
    }
    if (!clientCert.isEmpty()) {
      tls.keyManager(new File(clientCert), new File(clientKey));
    }
    return tls.build();
  }

  private static String get(String name) {
    return System.getenv().getOrDefault("TICKWHEEL_" + name, "").strip();
  }
}
