import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.bouncycastle.asn1.ua.DSTU4145PointEncoder;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.BasicAgreement;
import org.bouncycastle.crypto.DSA;
import org.bouncycastle.crypto.agreement.ECDHBasicAgreement;
import org.bouncycastle.crypto.agreement.ECDHCBasicAgreement;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.params.ParametersWithRandom;
import org.bouncycastle.crypto.signers.DSAKCalculator;
import org.bouncycastle.crypto.signers.DSTU4145Signer;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECCurve;
import org.bouncycastle.math.ec.ECFieldElement;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;
import org.bouncycastle.math.raw.Nat;
import org.bouncycastle.util.BigIntegers;
import org.bouncycastle.util.encoders.Hex;

/**
 * The target `bouncycastle`, on one field or curve. Each argument of the program describes one, in hex:
 * `NAME KNOWN_AS EXPONENTS [A B GX GY N H]`. If the library has optimised code for KNOWN_AS, the numbers are not used.
 */
public final class BouncyCastle {
    private static final String UNSUPPORTED = "unsupported";

    private final ECCurve curve;
    private final ECDomainParameters domain;

    private BouncyCastle(String[] row) {
        X9ECParameters custom = CustomNamedCurves.getByName(row[1]);
        if (custom != null) {
            curve = custom.getCurve();
            domain = new ECDomainParameters(custom);
            return;
        }
        int[] e = Arrays.stream(row[2].split(",")).mapToInt(text -> number(text).intValue()).toArray();
        if (e.length > 5) {
            throw new IllegalArgumentException("the library takes trinomials and pentanomials only");
        }
        int[] k = e.length == 3 ? new int[] {e[1], 0, 0} : new int[] {e[3], e[2], e[1]};
        if (row.length == 3) { // elements belong to a curve, so any curve stands in for a bare field
            curve = new ECCurve.F2m(e[0], k[0], k[1], k[2], BigInteger.ZERO, BigInteger.ONE, null, null);
            domain = null;
            return;
        }
        BigInteger n = number(row[7]), h = number(row[8]);
        curve = new ECCurve.F2m(e[0], k[0], k[1], k[2], number(row[3]), number(row[4]), n, h);
        domain = new ECDomainParameters(curve, curve.createPoint(number(row[5]), number(row[6])), n, h);
    }

    public static void main(String[] rows) throws IOException {
        Map<String, String[]> described = new HashMap<>();
        for (String row : rows) {
            described.put(row.split(" ")[0], row.split(" "));
        }
        Map<String, BouncyCastle> opened = new HashMap<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            if (!described.containsKey(words[1])) {
                System.out.println(UNSUPPORTED);
                continue;
            }
            BouncyCastle library;
            try {
                library = opened.computeIfAbsent(words[1], name -> new BouncyCastle(described.get(name)));
            } catch (IllegalArgumentException parameters) {
                System.out.println(UNSUPPORTED + " " + parameters.getMessage());
                continue;
            }
            System.out.println(library.reply(words[0], Arrays.copyOfRange(words, 2, words.length)));
        }
    }

    /** The library refuses with these exceptions. Any other, such as an index out of bounds, is a fault. */
    private String reply(String op, String[] args) {
        try {
            return op.startsWith("field.") ? onField(op, args) : onCurve(op, args);
        } catch (IllegalArgumentException | IllegalStateException | ArithmeticException refusal) {
            return "refused " + refusal.getMessage();
        } catch (RuntimeException fault) {
            return "error " + fault + " at " + Arrays.stream(fault.getStackTrace()).findFirst().orElse(null);
        }
    }

    private String onField(String op, String[] args) {
        switch (op) {
            case "field.add":
                return ok(element(args[0]).add(element(args[1])));
            case "field.mul":
                return ok(element(args[0]).multiply(element(args[1])));
            case "field.div":
                return ok(element(args[0]).divide(element(args[1])));
            case "field.sqr":
                return ok(element(args[0]).square());
            case "field.sqrt":
                return ok(element(args[0]).sqrt());
            case "field.inv":
                return ok(element(args[0]).invert());
            case "field.trace":
                return "ok " + element(args[0]).trace();
            case "field.halftrace":
                return ok(element(args[0]).halfTrace());
            case "field.multisqr":
                BigInteger m = BigInteger.valueOf(curve.getFieldSize());
                return ok(element(args[0]).squarePow(number(args[1]).mod(m).intValue()));
            case "field.solve":
                ECFieldElement x = hidden(ECCurve.AbstractF2m.class, "solveQuadraticEquation", curve, element(args[0]));
                // The protocol names one of the roots x, x + 1.
                return x == null ? "refused no root" : ok(x.toBigInteger().clearBit(0));
            case "field.reduce":
                return reduce(number(args[0]));
            default:
                return UNSUPPORTED;
        }
    }

    /** Only the optimised fields have a public reduction. */
    private String reduce(BigInteger c) {
        int m = curve.getFieldSize(), words = (m + 63) / 64;
        if (curve instanceof ECCurve.F2m) {
            return UNSUPPORTED;
        }
        Class<?> field;
        try {
            field = Class.forName("org.bouncycastle.math.ec.custom.sec.SecT" + m + "Field");
        } catch (ClassNotFoundException generic) {
            return UNSUPPORTED;
        }
        long[] reduced = new long[words];
        hidden(field, "reduce", null, Nat.fromBigInteger64(2 * 64 * words, c), reduced);
        BigInteger result = BigInteger.ZERO;
        for (int i = words - 1; i >= 0; i--) {
            result = result.shiftLeft(64).or(number(Long.toHexString(reduced[i])));
        }
        return ok(result);
    }

    private String onCurve(String op, String[] args) {
        switch (op) {
            case "point.decode":
                return ok(decoded(args[0]));
            case "point.compress":
                return "ok " + Hex.toHexString(anyPoint(args[0]).getEncoded(true));
            case "point.validate":
                publicKey(args[0]);
                return "ok";
            case "point.neg":
                return ok(anyPoint(args[0]).negate());
            case "point.double":
                return ok(anyPoint(args[0]).twice());
            case "point.add":
                return ok(anyPoint(args[0]).add(anyPoint(args[1])));
            case "point.frobenius":
                return ok(((ECPoint.AbstractF2m) anyPoint(args[0])).tau());
            case "point.mul":
                return ok(decoded(args[1]).multiply(number(args[0])));
            case "point.mulgen": // as in key generation and signing
                return ok(new FixedPointCombMultiplier().multiply(domain.getG(), number(args[0])));
            case "point.mul2":
                ECPoint Q = decoded(args[2]);
                return ok(ECAlgorithms.sumOfTwoMultiplies(domain.getG(), number(args[0]), Q, number(args[1])));
            case "ecdh":
                return agree(new ECDHBasicAgreement(), args[0], args[1]);
            case "ecdh.cofactor":
                return agree(new ECDHCBasicAgreement(), args[0], args[1]);
            case "ecdsa.sign":
                return sign(args[0], number(args[1]), octets(args[2]));
            case "ecdsa.verify":
                return verify(new ECDSASigner(), args);
            case "dstu.compress":
                return "ok " + Hex.toHexString(DSTU4145PointEncoder.encodePoint(publicKey(args[0]).getQ()));
            case "dstu.decompress":
                if (curve.getA().bitLength() > 1) // it takes Tr(a) to be a, as the standard's curves allow
                    return UNSUPPORTED;
                ECPoint key = DSTU4145PointEncoder.decodePoint(curve, element(args[0]).getEncoded());
                return ok(new ECPublicKeyParameters(key, domain).getQ());
            case "dstu.sign":
                return signByDstu(number(args[0]), number(args[1]), octets(args[2]));
            case "dstu.verify":
                return verify(new DSTU4145Signer(), args);
            default:
                return UNSUPPORTED;
        }
    }

    private String verify(DSA verifier, String[] args) {
        verifier.init(false, publicKey(args[0]));
        boolean valid = verifier.verifySignature(octets(args[1]), number(args[2]), number(args[3]));
        return valid ? "ok" : "refused the signature does not verify";
    }

    /** The signer draws one bit fewer than n has. A longer nonce is reached by negating it, the key and s. */
    private String signByDstu(BigInteger d, BigInteger e, byte[] digest) {
        BigInteger n = domain.getN();
        if (e.signum() == 0 || e.compareTo(n) >= 0) {
            return UNSUPPORTED;
        }
        boolean negated = e.bitLength() == n.bitLength();
        ECPrivateKeyParameters key = new ECPrivateKeyParameters(negated ? n.subtract(d) : d, domain);
        DSTU4145Signer signer = new DSTU4145Signer();
        signer.init(true, new ParametersWithRandom(key, new OneDraw(negated ? n.subtract(e) : e)));
        BigInteger[] signature = signer.generateSignature(digest);
        BigInteger s = negated ? n.subtract(signature[1]) : signature[1];
        return "ok " + signature[0].toString(16) + " " + s.toString(16);
    }

    private static final class OneDraw extends SecureRandom {
        private final OneNonce nonce;

        OneDraw(BigInteger e) {
            nonce = new OneNonce(e);
        }

        @Override
        public void nextBytes(byte[] out) {
            BigIntegers.asUnsignedByteArray(nonce.nextK(), out, 0, out.length);
        }
    }

    private String agree(BasicAgreement agreement, String d, String Q) {
        agreement.init(new ECPrivateKeyParameters(number(d), domain));
        return ok(agreement.calculateAgreement(publicKey(Q)));
    }

    /** The signer draws its nonces from a source that it trusts to stay in 1..n-1. */
    private String sign(String d, BigInteger k, byte[] digest) {
        if (k.signum() == 0 || k.compareTo(domain.getN()) >= 0) {
            return UNSUPPORTED;
        }
        ECDSASigner signer = new ECDSASigner(new OneNonce(k));
        signer.init(true, new ECPrivateKeyParameters(number(d), domain));
        BigInteger[] signature = signer.generateSignature(digest);
        return "ok " + signature[0].toString(16) + " " + signature[1].toString(16);
    }

    private static final class OneNonce implements DSAKCalculator {
        private final BigInteger k;
        private boolean used;

        OneNonce(BigInteger k) {
            this.k = k;
        }

        public boolean isDeterministic() {
            return true;
        }

        public void init(BigInteger n, SecureRandom random) {}

        public void init(BigInteger n, BigInteger d, byte[] digest) {}

        public BigInteger nextK() {
            if (used) {
                throw new IllegalStateException("the signer asked for another nonce");
            }
            used = true;
            return k;
        }
    }

    private ECFieldElement.AbstractF2m element(String text) {
        return (ECFieldElement.AbstractF2m) curve.fromBigInteger(number(text));
    }

    private ECPublicKeyParameters publicKey(String text) {
        return new ECPublicKeyParameters(decoded(text), domain);
    }

    /** `decodePoint` refused this point, which is on the curve and whose order is indeed not n. */
    private static final class OutsideSubgroup extends IllegalArgumentException {
        final transient ECPoint point;

        OutsideSubgroup(ECPoint point) {
            super("decodePoint: outside the subgroup");
            this.point = point;
        }
    }

    /** The library has one message for two causes. They are told apart, so that only one is a known difference. */
    private ECPoint decoded(String text) {
        byte[] octets = octets(text);
        try {
            return curve.decodePoint(octets);
        } catch (IllegalArgumentException refusal) {
            if (!String.valueOf(refusal.getMessage()).matches("Invalid point( coordinates)?")) {
                throw refusal;
            }
            int size = (curve.getFieldSize() + 7) / 8;
            BigInteger x = new BigInteger(1, octets, 1, size);
            ECPoint P = octets.length == 1 + size
                    ? hidden(ECCurve.class, "decompressPoint", curve, octets[0] & 1, x)
                    : curve.createPoint(x, new BigInteger(1, octets, 1 + size, size));
            boolean onCurve = hidden(ECPoint.class, "satisfiesCurveEquation", P);
            if (onCurve && !ECAlgorithms.referenceMultiply(P, domain.getN()).isInfinity()) {
                throw new OutsideSubgroup(P);
            }
            throw refusal;
        }
    }

    /** The group law is also for the points that only `createPoint` makes. */
    private ECPoint anyPoint(String text) {
        try {
            return decoded(text);
        } catch (OutsideSubgroup outside) {
            return outside.point;
        }
    }

    /** Calls a method that Java's access rules or types keep from this class. */
    @SuppressWarnings("unchecked")
    private static <T> T hidden(Class<?> owner, String name, Object object, Object... args) {
        Method method = Arrays.stream(owner.getDeclaredMethods())
                .filter(candidate -> candidate.getName().equals(name) && candidate.getParameterCount() == args.length)
                .findFirst()
                .orElseThrow(() -> new UnsupportedOperationException("this release has no method " + name));
        method.setAccessible(true);
        try {
            return (T) method.invoke(object, args);
        } catch (InvocationTargetException thrown) {
            Throwable cause = thrown.getCause();
            throw cause instanceof RuntimeException ? (RuntimeException) cause : new RuntimeException(cause);
        } catch (IllegalAccessException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static BigInteger number(String text) {
        return new BigInteger(text, 16);
    }

    private static byte[] octets(String text) {
        return text.equals("-") ? new byte[0] : Hex.decode(text);
    }

    private static String ok(BigInteger value) {
        return "ok " + value.toString(16);
    }

    private static String ok(ECFieldElement value) {
        return ok(value.toBigInteger());
    }

    private static String ok(ECPoint point) {
        return "ok " + Hex.toHexString(point.getEncoded(false));
    }
}
