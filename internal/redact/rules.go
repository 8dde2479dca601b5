package redact

import "strings"

// rule is one way of writing secrets. The tokens that have a shape of their own are in vendors.go.
type rule struct {
	name string
	// read is called at each of the hints, with its start and its end.
	hints []string
	read  func(s *scanner, start, end int)
	// masks has examples, and leaves has counter-examples. The tests put made-up values where § stands, and lines of a key for ¶.
	// Exactly those must be masked, and what stands between « and ».
	masks, leaves []string
}

func rules() []rule {
	return []rule{
		{
			name: "a value with a name",

			hints: append(strings.Fields(`pass pwd _pw pw= pw: secret token key cred auth _pat psk jwt salt pepper
				kennwort senha mnemonic`), "pw "),
			read: readNamed,
			masks: []string{
				`DB_PASS=§`, `export API_KEY_PROD="§"`, `POSTGRES_PASSWORD: «postgres»`, `password: «hunter2»`, `password: «Tr0ub&dor#3»`,
				`password = "«correct horse staple»"`, `passphrase: «correct horse battery staple»`, `spring.datasource.password=§`,
				`{"apiKey":"§","n":1}`, `{\"client_secret\": \"§\"}`, `'password' => '§',`, `token := "§"`, `const apiKey: string = "§"`,
				`var password string = "§"`, `os.environ["API_KEY"] = "§"`, `$env:API_TOKEN = '§'`, `secret := []byte("§")`,
				`Server=db;Password=§;Encrypt=true`, `Uid=a;Pwd={§};`, `https://h/x?api_key=§&b=1`, `X-Api-Key: §`,
				`//r.example/:_authToken=§`,
				`${DB_PASSWORD:-§}`, `process.env.JWT_SECRET || '§'`, `getenv("DB_PASSWORD", "§")`, `define('DB_PASSWORD', '§');`,
				`ds.setPassword("§");`, `<password>§</password>`, `<add key="ApiKey" value="§"/>`, `{"name": "DB_PASSWORD",
				"value": "§"}`,
				"- name: DB_PASSWORD\n  value: §", "  7→  - name: API_TOKEN\n  8→    value: \"§\"", "password: |\n  §\nuser: a",
				`ENV API_TOKEN §`, `ship --token §`, `ship --password=§ -v`, `["--api-key", "§"]`, `keytool -storepass §`,
				`requirepass §`,
				`machine h login ops password §`, `CREATE USER a WITH PASSWORD '§';`, `aws configure set aws_secret_access_key §`,
				`**Password:** §`, "Password: `§`", `| Password | § |`, `the password is §.`, `my API key is §, thanks`,
				`the password for the admin user is §`, `I changed the password to "§"`, `gh secret set API_TOKEN --body §`,
				"| User | Password |\n|---|---|\n| ops | § |", `*Password:* §`, `(password: «a1(b2)c3»)`,
				`use § as the password`, "Password:\n```\n§\n```", "variable \"db_password\" {\n  default = \"§\"\n}",
				`SET PASSWORD FOR 'a'@'h' = '§';`, `<a:Password Type="x">§</a:Password>`, `DB_PASSWORD: «CorrectHorse»`,
			},
			leaves: []string{
				`publicKey: Uint8Array;`, `privateKey: Uint8Array`, `const key = base64Encoded;`, `token = oauth2Token`,
				`password: string`,
				`password = request.password`, `token = getToken(user1)`, `apiKey: process.env.S3_ACCESS_KEY,`, `API_KEY=${API_KEY}`,
				`PASSWORD=os.environ["DB"]`, `STORAGE_KEY = "todo-app-v2"`, `<li key="section-1-intro">`,
				`password: "Password is required",`,
				`max_tokens: 128000000`, `API_KEY=your-api-key-here`, `password: <password>`, `the password is wrong`, `PWD=/home/me`,
				`--- PASS: TestLogin2 (0.01s)`, `TOKEN_URL=https://h/oauth2`, `password_hash: 5f4dcc3b5aa765d61d8327deb882cf99`,
				`key: 5f4dcc3b5aa765d61d8327deb882cf99`, `api_key=secret123`,
				`key: tool-v0-linux-x64-f804a68745ce7318da`, `SET_PASS = 0x80107447`, `Encrypt_key [32]uint8`,
				`private_key: ed25519.Ed25519PrivateKey,`,
				`secret: Uint8Array<ArrayBuffer>`, `(password: Uint8Array, salt: Uint8Array)`, `secretKey: Uint8Array[]`,
				`token: BigInt64Array`,
				`password: z.string().min(8),`, `password = sha256(input)`, `the password is base64-encoded`, `secret: ${{ secrets.A1 }}`,
				`password: Option<String>,`, `password = password2`, `the token is valid for 3600s`, `secretName: tls-cert-2024`,

				"the `--password` flag",
				`restored from key 'lint-Linux-2927-827524cf0a9be1d3'`, `we pass startLine=10`,
				`connect(password=password, user=user)`, `docker login --password-stdin reg1.example`,
			},
		},
		{
			name:   "a password in another language",
			hints:  []string{"密码", "密碼", "パスワード", "비밀번호", "пароль", "Пароль", "contraseña", "mot de passe", "wachtwoord"},
			read:   readForeign,
			masks:  []string{`密码是§，谢谢`, `пароль: §`, `la contraseña es §`},
			leaves: []string{`密码错误`, `mot de passe: obligatoire`},
		},
		{
			name:   "a user and a password in prose",
			hints:  []string{"login with", "log in with", "sign in with", "login as", "log in as", "creds", "credentials", "login:"},
			read:   readLogin,
			masks:  []string{`log in with admin / §`, `the creds are ops@h.example / §`},
			leaves: []string{`login with OAuth2/OIDC`, `credentials: https://h1.example`},
		},
		{
			name:   "Oracle's connection string",
			hints:  []string{":thin:", ":oci:"},
			read:   readOracle,
			masks:  []string{`jdbc:oracle:thin:ops/§@h:1521:x`},
			leaves: []string{`jdbc:oracle:thin:@h:1521/x`},
		},
		{
			name:  "an argument of a command",
			hints: commandHints(),
			read:  readCommand,
			masks: []string{
				`mysql -uroot -p§ shop`, `mysqldump -u a -p'§' shop`, `sshpass -p '§' ssh -p 2222 h`, "curl -s \\\n  -u ops:§ https://h",
				`docker login -u ops -p § reg`, `az login -u a -p §`, `redis-cli -a § ping`, `sqlcmd -S h -U sa -P §`,
				`htpasswd -b f ops §`,
				`openssl enc -passin pass:§`, `smbclient //h/s -U ops%§`, `ConvertTo-SecureString "§" -AsPlainText`, `sqlplus ops/§@db`,
				`sshpass -p§ ssh h`, `mysql -p«OurSecret9» shop1.example`,
			},
			leaves: []string{
				`docker run -p 8080:80 shop`, `mysql -u root -p shop`, `curl -u "$USER:$TOKEN" https://h`, `redis-cli -a $PASS`,
				`openssl req -keyout private`,
			},
		},
		{
			name:   "a password that is piped",
			hints:  []string{"echo "},
			read:   readPiped,
			masks:  []string{`echo "§" | docker login --password-stdin`, `echo 'ops:§' | chpasswd`, `echo § | sudo -S ls`},
			leaves: []string{`echo "$TOKEN" | docker login --password-stdin`, `echo build42 | wc`},
		},
		{
			name: "a call that logs in",
			hints: []string{
				"login(", "auth(", "auth=(", "authenticate(", "credential(", "credentials(", "getConnection(", "_connect(",
				"jwt.sign(", "PDO(", "mysqli(",
			},
			read:   readLoginCall,
			masks:  []string{`smtp.login("ops", "§")`, `get(url, auth=('ops', '§'))`, `DriverManager.getConnection(url, "ops", "§")`},
			leaves: []string{`login(user, password)`, `login("ops", "password")`},
		},
		{
			name:   "a password on sudo's input",
			hints:  []string{"sudo -S <<< "},
			read:   readHereString,
			masks:  []string{`sudo -S <<< "§" ls`},
			leaves: []string{`sudo -S <<< "$PASSWORD" ls`},
		},
		{
			name:   "a URL's password",
			hints:  []string{"://"},
			read:   readURL,
			masks:  []string{`postgres://app:§@db/x`, `https://x-access-token:§@h/a`, `redis://:§@h:6379`, `amqp://app:«Fk@ssw#0rd»@h/v`},
			leaves: []string{`https://example.com:8080/a@b`, `postgres://user:password@h`, `postgres://app:${PW}@h`, `ssh://git@h/a`},
		},
		{
			name:   "a DSN's password",
			hints:  []string{"@tcp(", "@unix("},
			read:   readDSN,
			masks:  []string{`"app:§@tcp(db:3306)/x"`},
			leaves: []string{`"%s:%s@tcp(%s)/x"`},
		},
		{
			name:   "a signed URL",
			hints:  []string{"sig=", "signature=", "SharedAccessSignature="},
			read:   readSignedURL,
			masks:  []string{`https://h/f?sv=1&sig=§&se=2`, `https://h/f?X-Amz-Signature=§`},
			leaves: []string{`sig=sha256sum2`},
		},
		{
			name:   "an Authorization header",
			hints:  []string{"bearer ", "basic ", "token ", "apikey ", "bot ", "ssws ", "oauth ", "key ", "digest "},
			read:   readScheme,
			masks:  []string{`Authorization: Bearer §`, `-H "Authorization: Token §"`, `"Authorization": "Basic §"`},
			leaves: []string{`Authorization: Bearer $TOKEN`, `basic TypeScript/JavaScript usage`, `Bearer authentication`},
		},
		{
			name:   "cookies",
			hints:  []string{"cookie"},
			read:   readCookies,
			masks:  []string{`Cookie: theme=dark; session=§; lang=en`, `Set-Cookie: sid=§; Path=/; HttpOnly`, `curl --cookie "auth=§"`},
			leaves: []string{`Cookie: theme=dark`, `Cookie: session=<id>`},
		},
		{
			name:   "a session cookie",
			hints:  []string{"JSESSIONID=", "PHPSESSID=", "connect.sid="},
			read:   readSessionCookie,
			masks:  []string{`/a;jsessionid=§`},
			leaves: []string{`PHPSESSID=deleted`},
		},
		{
			name:   "a line of .pgpass",
			hints:  []string{":5432:", ":5433:", ":6432:", ":3306:", "*:*:"},
			read:   readPgpass,
			masks:  []string{`db.example:5432:shop:app:§`},
			leaves: []string{`127.0.0.1:5432:5432`},
		},
		{
			name:   "a user in SQL",
			hints:  []string{"identified "},
			read:   readIdentified,
			masks:  []string{`CREATE USER a IDENTIFIED BY '§';`, `ALTER USER a IDENTIFIED WITH caching_sha2_password BY '§'`},
			leaves: []string{`a row is identified by uuid7`},
		},
		{
			name:  "a private key",
			hints: []string{"BEGIN "},
			read:  readPrivateKey,
			masks: []string{
				"«-----BEGIN RSA ¤-----\n¶\n¶\nAb==\n-----END RSA ¤-----» after", `"«-----BEGIN ¤-----\n¶\n-----END ¤-----»\n"`,
				"1→«-----BEGIN OPENSSH ¤-----\n2→¶\n3→¶»\nand so on", "-«-----BEGIN EC ¤-----\n-¶\n------END EC ¤-----»",
			},
			leaves: []string{"if data.startswith(\"-----BEGIN RSA ¤-----\"):\n  load(data)", "-----BEGIN PUBLIC KEY-----\n¶"},
		},
		{
			name:   "the end of a private key",
			hints:  []string{"-END "},
			read:   readKeyTail,
			masks:  []string{"cut:\n«¶\n¶\nAb==\n-----END ¤-----»"},
			leaves: []string{"it ends in -----END ¤-----"},
		},
		{
			name:   "a PuTTY key",
			hints:  []string{"Private-Lines:"},
			read:   readPuttyKey,
			masks:  []string{"Private-Lines: 2\n«¶\n¶»\nPrivate-MAC: 1"},
			leaves: []string{"Private-Lines: says how many follow"},
		},
		{
			name:   "a token with a mark in its middle",
			hints:  []string{":AA", ".atlasv1.", "8Q~", "7Q~"},
			read:   readInfixed,
			masks:  []string{`/bot«123456789:AA§§»/send`, `«abcdefgh123456.atlasv1.§§»`, `«abc8Q~§§»`},
			leaves: []string{`00:AA:01`},
		},
	}
}
