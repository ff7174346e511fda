-- A database as the first release stored it, at revision 0001: the tests' shop, with two conversations and a waiting gate.
-- Written by commit 5bf4f7b and dumped with sqlite3's iterdump(). Never regenerate it with later code.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE conversations (
	id TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	channel TEXT NOT NULL, 
	title TEXT NOT NULL, 
	turn_count INTEGER NOT NULL, 
	lease TEXT, 
	lease_expires_at DATETIME, 
	stop_requested BOOLEAN NOT NULL, 
	reach JSON NOT NULL, 
	withheld_through INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_conversations PRIMARY KEY (id), 
	CONSTRAINT fk_conversations_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_conversations_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "conversations" VALUES('talk',5,1,'chat','list customers',2,NULL,NULL,0,'{"customer":{"hidden":["credit_note"],"path":"region","values":["north","south"]},"order":{"hidden":["cost"],"path":"customer.region","values":["north","south"]}}',0,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "conversations" VALUES('tidy',1,1,'chat','delete ticket Door code',1,NULL,NULL,0,'{"customer":{"hidden":[]},"order":{"hidden":[]},"ticket":{"hidden":[]}}',0,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE domains (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	name TEXT NOT NULL, 
	revision TEXT NOT NULL, 
	CONSTRAINT pk_domains PRIMARY KEY (id), 
	CONSTRAINT uq_domains_name UNIQUE (name), 
	CONSTRAINT uq_domains_uuid UNIQUE (uuid)
);
INSERT INTO "domains" VALUES(1,'50bcf1cb-3b70-458a-a74e-a2eef71e0f45','default','f3ec23c8-33e8-429a-977c-38b95c417fb9');
CREATE TABLE gates (
	id TEXT NOT NULL, 
	conversation_id TEXT NOT NULL, 
	message_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	call JSON NOT NULL, 
	change JSON NOT NULL, 
	prompt TEXT NOT NULL, 
	turn_state JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_gates PRIMARY KEY (id), 
	CONSTRAINT fk_gates_conversation_id FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "gates" VALUES('gate_4ac970f4b0e5e1988cc884e5','talk',6,'waiting','{"name":"update_order","arguments":{"total":12.50,"uuid":"01a2d591-1589-7000-8000-00777233e6fa"},"problem":"","id":"ZqaqaKEMZ"}','{"entity":"order","operation":"update","records":[{"uuid":"01a2d591-1589-7000-8000-00777233e6fa","title":"1","version":1,"before":{"total":10.00},"after":{"total":12.50}}],"ignored_fields":[],"where":""}','Update order "1": total 10.00 → 12.50?','{"provider":"builtin","max_iterations":5,"gated":true,"number":2,"iterations":1}','2026-07-15 12:00:00.000000','2026-07-15 12:05:00.000000');
INSERT INTO "gates" VALUES('gate_7d15a00097491455d496d81e','tidy',8,'waiting','{"name":"delete_ticket","arguments":{"uuid":"01a2d591-1591-7000-8000-025d519cb4b3"},"problem":"","id":"FCVCAkR0q"}','{"entity":"ticket","operation":"delete","records":[{"uuid":"01a2d591-1591-7000-8000-025d519cb4b3","title":"Door code","version":1,"before":{"uuid":"01a2d591-1591-7000-8000-025d519cb4b3","subject":"Door code","status":"open","owner_username":"other@example.com","fine":null,"staff_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"},"after":{}}],"ignored_fields":[],"where":""}','Delete ticket "Door code"?','{"provider":"builtin","max_iterations":5,"gated":true,"number":1,"iterations":1}','2026-07-15 12:00:00.000000','2026-07-15 12:05:00.000000');
CREATE TABLE journal (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	schema_id INTEGER NOT NULL, 
	operation TEXT NOT NULL, 
	record_count INTEGER NOT NULL, 
	channel TEXT NOT NULL, 
	request TEXT NOT NULL, 
	conversation_id TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_journal PRIMARY KEY (id), 
	CONSTRAINT fk_journal_schema_id FOREIGN KEY(schema_id) REFERENCES schemas (id), 
	CONSTRAINT fk_journal_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_journal_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_journal_uuid UNIQUE (uuid)
);
INSERT INTO "journal" VALUES(1,'97093397-40cc-4bca-a174-9f5a891a3295',1,1,1,'create',3,'test','',NULL,'2026-07-15 12:00:00.000000');
INSERT INTO "journal" VALUES(2,'a32fc573-cf21-4aa4-9a77-e9a84614637f',1,1,2,'create',4,'test','',NULL,'2026-07-15 12:00:00.000000');
INSERT INTO "journal" VALUES(3,'b819e9f8-1499-45e3-8c65-f526163360a1',1,1,3,'create',3,'test','',NULL,'2026-07-15 12:00:00.000000');
INSERT INTO "journal" VALUES(4,'8b26ded4-8c06-4304-9342-b3b68e85fb09',2,2,1,'create',1,'test','',NULL,'2026-07-15 12:00:00.000000');
INSERT INTO "journal" VALUES(5,'a461f319-548e-4456-8dd0-5949679ecaf4',1,6,4,'import',2,'command','Import products.csv',NULL,'2027-01-02 08:43:06.884788');
CREATE TABLE journal_records (
	entry_id INTEGER NOT NULL, 
	record_uuid TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	"before" JSON, 
	"after" JSON, 
	CONSTRAINT pk_journal_records PRIMARY KEY (entry_id, record_uuid), 
	CONSTRAINT fk_journal_records_entry_id FOREIGN KEY(entry_id) REFERENCES journal (id) ON DELETE CASCADE
);
INSERT INTO "journal_records" VALUES(1,'01a2d591-157c-7000-8000-00a004780042',1,NULL,'{"uuid":"01a2d591-157c-7000-8000-00a004780042","name":"Nordlys","email":"post@nordlys.example","region":"North","credit_note":"pays late","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(1,'01a2d591-157c-7000-8000-012a60c83cd0',1,NULL,'{"uuid":"01a2d591-157c-7000-8000-012a60c83cd0","name":"Solana","email":"hola@solana.example","region":"South","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(1,'01a2d591-157c-7000-8000-02bfd74ffa1f',1,NULL,'{"uuid":"01a2d591-157c-7000-8000-02bfd74ffa1f","name":"Zürich Tools","email":null,"region":"North","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(2,'01a2d591-1589-7000-8000-00777233e6fa',1,NULL,'{"uuid":"01a2d591-1589-7000-8000-00777233e6fa","number":1,"status":"open","total":10.00,"cost":4.00,"due":"2026-06-30","placed_at":null,"customer_uuid":"01a2d591-157c-7000-8000-00a004780042","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(2,'01a2d591-1589-7000-8000-01d846c50bf1',1,NULL,'{"uuid":"01a2d591-1589-7000-8000-01d846c50bf1","number":2,"status":"shipped","total":250.50,"cost":90.00,"due":null,"placed_at":null,"customer_uuid":"01a2d591-157c-7000-8000-00a004780042","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(2,'01a2d591-1589-7000-8000-0291c8a139d2',1,NULL,'{"uuid":"01a2d591-1589-7000-8000-0291c8a139d2","number":3,"status":"open","total":99.99,"cost":70.00,"due":"2026-07-20","placed_at":null,"customer_uuid":"01a2d591-157c-7000-8000-012a60c83cd0","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(2,'01a2d591-1589-7000-8000-03dcc11b4201',1,NULL,'{"uuid":"01a2d591-1589-7000-8000-03dcc11b4201","number":4,"status":"open","total":null,"cost":null,"due":null,"placed_at":null,"customer_uuid":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(3,'01a2d591-1591-7000-8000-000f07101360',1,NULL,'{"uuid":"01a2d591-1591-7000-8000-000f07101360","subject":"Printer jam","status":"open","owner_username":"member@example.com","fine":null,"staff_note":"third time","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(3,'01a2d591-1591-7000-8000-01b7b69818ea',1,NULL,'{"uuid":"01a2d591-1591-7000-8000-01b7b69818ea","subject":"Lost badge","status":"open","owner_username":"member@example.com","fine":5.00,"staff_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(3,'01a2d591-1591-7000-8000-025d519cb4b3',1,NULL,'{"uuid":"01a2d591-1591-7000-8000-025d519cb4b3","subject":"Door code","status":"open","owner_username":"other@example.com","fine":null,"staff_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
INSERT INTO "journal_records" VALUES(4,'01a2d591-159c-7000-8000-001f5bda0c78',1,NULL,'{"uuid":"01a2d591-159c-7000-8000-001f5bda0c78","name":"Faraway","email":"post@nordlys.example","region":"North","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}');
CREATE TABLE messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	conversation_id TEXT NOT NULL, 
	turn INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	body JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_messages_conversation_id FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "messages" VALUES(1,'talk',1,'user','{"text":"list customers"}','2026-07-15 12:00:00.000000');
INSERT INTO "messages" VALUES(2,'talk',1,'assistant','{"text":"","markdown":true,"calls":[{"name":"search_customer","arguments":{},"problem":"","id":"h8YFgnkEe"}],"choices":[],"reasoning":"","error":"","stopped":false}','2026-07-15 12:00:00.000000');
INSERT INTO "messages" VALUES(3,'talk',1,'tool','{"call_id":"h8YFgnkEe","name":"search_customer","result":{"success":true,"operation":"search","schema":"customer","items":[{"uuid":"01a2d591-157c-7000-8000-00a004780042","name":"Nordlys","email":"post@nordlys.example","region":"North","created_at":"2026-07-15T21:00:00+09:00","updated_at":"2026-07-15T21:00:00+09:00"},{"uuid":"01a2d591-157c-7000-8000-012a60c83cd0","name":"Solana","email":"hola@solana.example","region":"South","created_at":"2026-07-15T21:00:00+09:00","updated_at":"2026-07-15T21:00:00+09:00"},{"uuid":"01a2d591-157c-7000-8000-02bfd74ffa1f","name":"Zürich Tools","email":null,"region":"North","created_at":"2026-07-15T21:00:00+09:00","updated_at":"2026-07-15T21:00:00+09:00"}],"count":3,"total":3,"reading":"customers"}}','2026-07-15 12:00:00.000000');
INSERT INTO "messages" VALUES(4,'talk',1,'assistant','{"text":"Found 3 customers.","markdown":false,"calls":[],"choices":[],"reasoning":"","error":"","stopped":false}','2026-07-15 12:00:00.000000');
INSERT INTO "messages" VALUES(5,'talk',2,'user','{"text":"set the total of order 1 to 12.50"}','2026-07-15 12:00:00.000000');
INSERT INTO "messages" VALUES(6,'talk',2,'assistant','{"text":"","markdown":true,"calls":[{"name":"update_order","arguments":{"total":12.50,"uuid":"01a2d591-1589-7000-8000-00777233e6fa"},"problem":"","id":"ZqaqaKEMZ"}],"choices":[],"reasoning":"","error":"","stopped":false}','2026-07-15 12:00:00.000000');
INSERT INTO "messages" VALUES(7,'tidy',1,'user','{"text":"delete ticket Door code"}','2026-07-15 12:00:00.000000');
INSERT INTO "messages" VALUES(8,'tidy',1,'assistant','{"text":"","markdown":true,"calls":[{"name":"delete_ticket","arguments":{"uuid":"01a2d591-1591-7000-8000-025d519cb4b3"},"problem":"","id":"FCVCAkR0q"}],"choices":[],"reasoning":"","error":"","stopped":false}','2026-07-15 12:00:00.000000');
CREATE TABLE policies (
	id INTEGER NOT NULL, 
	domain_id INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	namespace TEXT NOT NULL, 
	document JSON NOT NULL, 
	CONSTRAINT pk_policies PRIMARY KEY (id), 
	CONSTRAINT fk_policies_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT uq_policies_domain_id_role_namespace UNIQUE (domain_id, role, namespace)
);
INSERT INTO "policies" VALUES(1,1,'sales','default','{"role":"sales","namespace":"default","default_access":"none","rules":[{"entity":"customer","can_create":true,"can_update":true,"can_delete":true,"filter_field":"region","filter_match":"$user.region","hidden_fields":["credit_note"]},{"entity":"order","can_create":true,"can_update":true,"filter_field":"customer.region","filter_match":"$user.region","hidden_fields":["cost"]}]}');
INSERT INTO "policies" VALUES(2,1,'member','default','{"role":"member","namespace":"default","default_access":"none","rules":[{"entity":"ticket","can_create":true,"can_update":true,"can_delete":true,"filter_field":"owner_username","filter_match":"$user.name","hidden_fields":["staff_note"],"readonly_fields":["fine"]}]}');
CREATE TABLE projects (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	name TEXT NOT NULL, 
	domain_id INTEGER NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (id), 
	CONSTRAINT fk_projects_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT uq_projects_domain_id_name UNIQUE (domain_id, name), 
	CONSTRAINT uq_projects_uuid UNIQUE (uuid)
);
INSERT INTO "projects" VALUES(1,'b35ce430-e4ac-4214-a83c-5158ef66cad5','default-project',1);
CREATE TABLE records_1 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 TEXT, 
	c3_folded TEXT, 
	c4 TEXT, 
	c4_folded TEXT, 
	c5 TEXT, 
	c5_folded TEXT, 
	c6 DATETIME, 
	c7 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_1" VALUES(1,1,1,'01a2d591-157c-7000-8000-00a004780042','Nordlys',NULL,'post@nordlys.example',NULL,'North',NULL,'pays late',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_1" VALUES(2,1,1,'01a2d591-157c-7000-8000-012a60c83cd0','Solana',NULL,'hola@solana.example',NULL,'South',NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_1" VALUES(3,1,1,'01a2d591-157c-7000-8000-02bfd74ffa1f','Zürich Tools','zürich tools',NULL,NULL,'North',NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_1" VALUES(4,2,1,'01a2d591-159c-7000-8000-001f5bda0c78','Faraway',NULL,'post@nordlys.example',NULL,'North',NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_2 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 BIGINT, 
	c3 TEXT, 
	c3_folded TEXT, 
	c4 BIGINT, 
	c5 BIGINT, 
	c6 DATE, 
	c7 DATETIME, 
	c8 TEXT, 
	c8_folded TEXT, 
	c9 DATETIME, 
	c10 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_2" VALUES(1,1,1,'01a2d591-1589-7000-8000-00777233e6fa',1,'open',NULL,1000,400,'2026-06-30',NULL,'01a2d591-157c-7000-8000-00a004780042',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_2" VALUES(2,1,1,'01a2d591-1589-7000-8000-01d846c50bf1',2,'shipped',NULL,25050,9000,NULL,NULL,'01a2d591-157c-7000-8000-00a004780042',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_2" VALUES(3,1,1,'01a2d591-1589-7000-8000-0291c8a139d2',3,'open',NULL,9999,7000,'2026-07-20',NULL,'01a2d591-157c-7000-8000-012a60c83cd0',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_2" VALUES(4,1,1,'01a2d591-1589-7000-8000-03dcc11b4201',4,'open',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_3 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 TEXT, 
	c3_folded TEXT, 
	c4 TEXT, 
	c4_folded TEXT, 
	c5 BIGINT, 
	c6 TEXT, 
	c6_folded TEXT, 
	c7 DATETIME, 
	c8 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_3" VALUES(1,1,1,'01a2d591-1591-7000-8000-000f07101360','Printer jam',NULL,'open',NULL,'member@example.com',NULL,NULL,'third time',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_3" VALUES(2,1,1,'01a2d591-1591-7000-8000-01b7b69818ea','Lost badge',NULL,'open',NULL,'member@example.com',NULL,500,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_3" VALUES(3,1,1,'01a2d591-1591-7000-8000-025d519cb4b3','Door code',NULL,'open',NULL,'other@example.com',NULL,NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_4 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 TEXT, 
	c3_folded TEXT, 
	c4 BIGINT, 
	c5 DATETIME, 
	c6 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_4" VALUES(1,1,1,'01a2d591-1cf0-7000-8000-00ff78a738ac','00123',NULL,'Kettle',NULL,1990,'2027-01-02 08:43:06.884788','2027-01-02 08:43:06.884788');
INSERT INTO "records_4" VALUES(2,1,1,'01a2d591-1cf0-7000-8000-01ed4e83fe7d','00124',NULL,'Łopata','łopata',725,'2027-01-02 08:43:06.884788','2027-01-02 08:43:06.884788');
CREATE TABLE schemas (
	id INTEGER NOT NULL, 
	domain_id INTEGER NOT NULL, 
	namespace TEXT NOT NULL, 
	type TEXT NOT NULL, 
	document JSON NOT NULL, 
	layout JSON NOT NULL, 
	CONSTRAINT pk_schemas PRIMARY KEY (id), 
	CONSTRAINT fk_schemas_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT uq_schemas_domain_id_namespace_type UNIQUE (domain_id, namespace, type)
);
INSERT INTO "schemas" VALUES(1,1,'default','customer','{"name":"Customer","attributes":[{"name":"name","type":"string","mandatory":true},{"name":"email","type":"string","unique":true},{"name":"region","type":"string"},{"name":"credit_note","type":"text"}]}','{"table":"records_1","columns":{"uuid":"c1","name":"c2","email":"c3","region":"c4","credit_note":"c5","created_at":"c6","updated_at":"c7"},"last_number":7}');
INSERT INTO "schemas" VALUES(2,1,'default','order','{"name":"Order","attributes":[{"name":"number","type":"integer","unique":true},{"name":"status","type":"string","values":["open","shipped","cancelled"],"default":"open"},{"name":"total","type":"decimal"},{"name":"cost","type":"decimal"},{"name":"due","type":"date"},{"name":"placed_at","type":"datetime"}],"references":[{"name":"Customer","back_ref_name":"orders"}]}','{"table":"records_2","columns":{"uuid":"c1","number":"c2","status":"c3","total":"c4","cost":"c5","due":"c6","placed_at":"c7","customer_uuid":"c8","created_at":"c9","updated_at":"c10"},"last_number":10}');
INSERT INTO "schemas" VALUES(3,1,'default','ticket','{"name":"Ticket","attributes":[{"name":"subject","type":"string","mandatory":true},{"name":"status","type":"string","values":["open","closed"],"default":"open"},{"name":"owner_username","type":"string"},{"name":"fine","type":"decimal"},{"name":"staff_note","type":"text"}]}','{"table":"records_3","columns":{"uuid":"c1","subject":"c2","status":"c3","owner_username":"c4","fine":"c5","staff_note":"c6","created_at":"c7","updated_at":"c8"},"last_number":8}');
INSERT INTO "schemas" VALUES(4,1,'default','products','{"name":"products","namespace":"default","label":"Products","attributes":[{"name":"code","type":"string","label":"Code"},{"name":"name","type":"string","label":"Name"},{"name":"price","type":"decimal","scale":2,"label":"Price"}],"references":[]}','{"table":"records_4","columns":{"uuid":"c1","code":"c2","name":"c3","price":"c4","created_at":"c5","updated_at":"c6"},"last_number":6}');
CREATE TABLE sign_ins (
	id TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	refresh_id TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (id), 
	CONSTRAINT fk_sign_ins_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id) ON DELETE CASCADE, 
	CONSTRAINT fk_sign_ins_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
INSERT INTO "sign_ins" VALUES('645f117e-0d14-43e6-9893-9e092f20fb21',1,1,'269586ed-9b35-4443-a6d0-8dbfd511c1b6','2026-08-14 12:00:00.000000');
INSERT INTO "sign_ins" VALUES('42c55647-3c77-4437-bf58-eae163f85334',2,2,'86acbc5c-a822-43c8-83c9-23cabbaffa9d','2026-08-14 12:00:00.000000');
INSERT INTO "sign_ins" VALUES('25b3d1d4-fbd9-4f4b-9b5b-43c51fdaf4a4',3,1,'bac85778-7803-4572-8221-ffeaed6415a4','2026-08-14 12:00:00.000000');
INSERT INTO "sign_ins" VALUES('9a1db651-4510-4dbb-93df-fc38faaaa091',4,1,'032dc052-dd82-4049-9ac1-733358aa49a2','2026-08-14 12:00:00.000000');
INSERT INTO "sign_ins" VALUES('e690252e-ef9b-41fd-a4aa-cf2ddd3a8ab8',5,1,'4a37f268-aeb7-4fcb-9d72-3b131d0bd6ae','2026-08-14 12:00:00.000000');
INSERT INTO "sign_ins" VALUES('32950de2-3afb-452c-9a1d-c1a1e8adcc71',5,1,'4c6f8172-ac5e-4eda-8c19-70dcf162bcb8','2026-07-29 12:00:00.000000');
INSERT INTO "sign_ins" VALUES('9eda7b1d-f6c5-486d-a84a-6fd954d9d253',1,1,'d4418009-16fe-4b04-b696-8eb152111e67','2026-07-29 12:00:00.000000');
ANALYZE "sqlite_master";
INSERT INTO "sqlite_stat1" VALUES('records_4','records_4_uuid','2 1');
INSERT INTO "sqlite_stat1" VALUES('records_4','records_4_tenant','2 2');
CREATE TABLE tenants (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	name TEXT NOT NULL, 
	project_id INTEGER NOT NULL, 
	CONSTRAINT pk_tenants PRIMARY KEY (id), 
	CONSTRAINT fk_tenants_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT uq_tenants_project_id_name UNIQUE (project_id, name), 
	CONSTRAINT uq_tenants_uuid UNIQUE (uuid)
);
INSERT INTO "tenants" VALUES(1,'6634cdf9-f1b1-431b-8103-08df592851b8','default-tenant',1);
INSERT INTO "tenants" VALUES(2,'4883e64f-ecf3-44d4-aefb-42e9e747bd0b','elsewhere',1);
CREATE TABLE users (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	domain_id INTEGER NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	email TEXT NOT NULL, 
	full_name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	password_hash TEXT, 
	timezone TEXT NOT NULL, 
	attributes JSON NOT NULL, 
	disabled BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT fk_users_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT fk_users_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_users_email_domain_id UNIQUE (email, domain_id), 
	CONSTRAINT uq_users_uuid UNIQUE (uuid)
);
INSERT INTO "users" VALUES(1,'8247bf16-1024-4bdd-bc70-fb61719d4fc5',1,1,'admin@example.com','admin','domain_admin',NULL,'UTC','{}',0,'2027-01-02 08:43:04.944416');
INSERT INTO "users" VALUES(2,'e927e6f6-c954-4c97-82c7-5fb105f5d9eb',1,2,'outsider@example.com','outsider','domain_admin',NULL,'UTC','{}',0,'2027-01-02 08:43:04.984926');
INSERT INTO "users" VALUES(3,'85f25b92-2c34-46cc-bf14-87d02dcfa4d0',1,1,'sales@example.com','sales','sales',NULL,'UTC','{"region":"North"}',0,'2027-01-02 08:43:04.994229');
INSERT INTO "users" VALUES(4,'eabc32a4-bd3d-485a-b185-c4e5f9600dcd',1,1,'member@example.com','member','member',NULL,'UTC','{}',0,'2027-01-02 08:43:04.998669');
INSERT INTO "users" VALUES(5,'92934fbe-1465-42ea-bbc9-a43ebaa20812',1,1,'ada@example.com','Ada Łęcka','sales','scrypt:32768:8:1$NHU8N1K1qoraALNk$e390956681d3d6f77a212e19c74ae57fbbddb8830f111b17917739743449120169354c08ccfdabd039edf3af3a520aa9b99cf2d8f3fa457a8186bbd4328ff1b6','Asia/Tokyo','{"region":["North","South"],"level":3}',0,'2027-01-02 08:43:05.117559');
INSERT INTO "users" VALUES(6,'a082f98e-05cc-4747-bdfe-8492c8cf141e',1,1,'console','Command line','domain_admin',NULL,'UTC','{}',0,'2027-01-02 08:43:06.818583');
CREATE INDEX ix_conversations_user_id_tenant_id_updated_at ON conversations (user_id, tenant_id, updated_at);
CREATE INDEX ix_journal_tenant_id_created_at ON journal (tenant_id, created_at);
CREATE INDEX ix_sign_ins_expires_at ON sign_ins (expires_at);
CREATE INDEX ix_sign_ins_user_id ON sign_ins (user_id);
CREATE INDEX ix_gates_conversation_id ON gates (conversation_id);
CREATE INDEX ix_journal_records_record_uuid ON journal_records (record_uuid);
CREATE INDEX ix_messages_conversation_id_turn ON messages (conversation_id, turn);
CREATE INDEX records_1_tenant ON records_1 (tenant_id);
CREATE UNIQUE INDEX records_1_uuid ON records_1 (c1);
CREATE UNIQUE INDEX records_1_c3_unique ON records_1 (coalesce(c3_folded, lower(c3)), tenant_id);
CREATE INDEX records_2_tenant ON records_2 (tenant_id);
CREATE UNIQUE INDEX records_2_uuid ON records_2 (c1);
CREATE UNIQUE INDEX records_2_c2_unique ON records_2 (c2, tenant_id);
CREATE INDEX records_2_c8_lookup ON records_2 (coalesce(c8_folded, lower(c8)), tenant_id);
CREATE INDEX records_3_tenant ON records_3 (tenant_id);
CREATE UNIQUE INDEX records_3_uuid ON records_3 (c1);
CREATE INDEX records_4_tenant ON records_4 (tenant_id);
CREATE UNIQUE INDEX records_4_uuid ON records_4 (c1);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('messages',8);
COMMIT;
