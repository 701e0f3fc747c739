"""The words that lists use, in the commoner languages of the countries whose plates lpd reads."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict

_LOST = "\u01c2"  # a letter, to stand for one that was saved in another encoding
_SAID_BY_SIGNS = {"yes": "✓✔✅☑√🟢", "no": "✗✘✖❌☐", "blocked": "⛔🚫🛑"}
_SIGNS = str.maketrans(
    {"\ufffd": _LOST, "\u0307": ""} | {sign: f" {word} " for word, signs in _SAID_BY_SIGNS.items() for sign in signs}
)
_STROKED = str.maketrans("łøđı", "lodi")
_PUNCTUATION = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Its words in lower case, as the patterns here expect them."""
    text = text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().translate(_SIGNS)
    return _PUNCTUATION.sub(" ", text).strip()


def unaccented(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def any_of(vocabulary: str) -> re.Pattern[str]:
    """`*` is any letters, and `_` a space, a dash or nothing. An accent may be missing, except on a capital."""
    endings = defaultdict(list)  # grouping by the first letter makes a search ten times faster
    for word in sorted(vocabulary.split(), key=len, reverse=True):  # "white list" before "white"
        endings[_letter(word[0])].append("".join(map(_letter, word[1:])))
    return re.compile(r"\b(?:" + "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items()) + r")\b")


def _letter(letter: str) -> str:
    if letter.isascii():
        return {"*": r"\w*", "_": "[ -]?"}.get(letter, letter)
    if letter.isupper():
        return f"[{letter.lower()}{_LOST}]"
    bare = unaccented(letter).translate(_STROKED)
    return f"[{letter}{bare}{_LOST}]" if bare != letter else letter.casefold()


YES = any_of(
    """yes y t true 1 on ja j wahr waar oui vrai sí sim verdadero verdadeiro vero tak ano igen da evet kyllä да ναι
    是"""
)
NO = any_of("no n f false 0 off nein falsch nee onwaar non faux não falso nie ne nem nu nej nei hayır ei нет ні όχι 否")
NOTHING = any_of(
    """n_a none nil null nan no_car no_vehicle no_plate kein keine keins ohne geen n_v_t aucun aucune néant ninguno
    ninguna nenhum nessuno nessuna brak ingen yok нет 无"""
)
NEVER = any_of("never none kein keine geen aucun ninguno nenhum nessuno нет")
UNDECIDED = any_of("tbc tbd tba todo unknown unbekannt onbekend inconnu desconocido vacant empty various xxx*")
UNLIMITED = any_of(
    """all any full full_access always anytime any_time all_day all_days every_day daily 24_7 24x7 24_h 24_hours
    24_hrs never forever permanent* indefinite* unlimited unrestricted no_limit no_expiry ongoing open open_ended
    immer alle täglich ganztägig ganztags unbefristet unbegrenzt dauerhaft altijd dagelijks onbeperkt toujours tous
    tous_les_jours illimité* siempre todos todos_los_días indefinid* sempre tutti zawsze bezterminowo alltid всегда
    бессрочно ежедневно"""
)

# Of a vehicle that may come in.
ADMITTING = any_of(
    """active activated allow allowed approved authorised authorized enabled granted ok okay permitted valid current
    paid confirmed registered full_time part_time normal white white_list* allow_list* aktiv* erlaubt berechtigt
    freigegeben gültig bezahlt actief toegestaan geldig actif actifs autorisé* valide activo* activa* autorizad*
    permitid* habilitad* vigente ativo* ativa* liberad* attivo attiva abilitat* autorizzat* válido aktywn* activ
    aktif актив* разрешен* ενεργ* 正常 白名单"""
)
PEOPLE = any_of(
    """resident* owner* tenant* staff employee* visitor* guest* member* family friend* contractor* supplier* deliver*
    customer* cleaner* management manager* director* vip emergency bewohner* anwohner* mieter* eigentümer*
    mitarbeiter* besucher* gast gäste lieferant* bewoner* huurder* medewerker* bezoeker* personeel résident*
    locataire* propriétaire* visiteur* personnel propietari* inquilin* emplead* visitante* visitas morador*
    funcionári* dipendent* ospit* mieszka* pracowni* goście жильцы жители сотрудник* гости"""
)
PLACES = any_of(
    """building block floor level tower wing house flat* apartment* unit* street road garage office* section haus
    gebäude etage gebouw bâtiment étage edificio bloque bloco torre planta scala budynek дом корпус подъезд"""
)

# Wherever in a row or a title these stand, they keep its vehicles out. Some speak of one car, and some of its owner.
_DISPOSED = """stolen sold scrapped verkauft* gestohlen* abgemeldet* verkocht gestolen vendu vendue volÉ volée vendid*
    robad* roubad* vendut* rubat* sprzedan* продан продана"""
_GONE = """evicted deceased resigned vacated moved_out moved_away has_left left_the left_on left_in leavers ex_tenant*
    ex_resident* ex_employee* ex_staff fired dismissed gekündigt* ausgezogen* ausgeschieden* verhuisd déménagé*"""
_BARRED = """blocked banned barred black_list* block_list* deny_list* denied revoked suspended cancelled canceled
    expired inactive deactivated removed deleted terminated withdrawn rejected refused forbidden prohibited unauthorised
    unauthorized disallowed invalid void archived unpaid overdue former lapsed no_access no_entry no_longer not_allowed
    not_active not_valid not_approved not_authorised not_authorized not_permitted not_paid not_admit not_open not_let
    no_parking block_this not_allow please_block deny_access access_disabled no_permit keep_out on_hold gesperrt* sperre
    sperrliste sperrung blockiert* schwarze_liste verboten hausverbot abgelaufen* inaktiv* deaktiviert* ungültig*
    ehemalig* gelöscht* nicht_mehr nicht_aktiv nicht_erlaubt kein_zutritt keine_zufahrt kein_zugang geblokkeerd*
    zwarte_lijst verlopen inactief geweigerd opgezegd ingetrokken geen_toegang bloquÉ bloqués bloquée* liste_noire
    interdit* inactif* expiré_le expirÉ expirée* révoqué* suspendu* résilié* refusé* désactivé* anciens bloquead*
    lista_negra prohibid* inactiv* vencid* caducad* suspendid* revocad* denegad* cancelad* moroso* de_baja no_autorizad*
    proibid* inativ* suspens expirad* inadimplente* bloccat* lista_nera vietat* inattiv* scadut* sospes* revocat*
    disabilitat* zablokowan* czarna_lista nieaktywn* zakaz blokován* zablokován* neaktivní tiltott letiltva blocat*
    interzis* spärrad* blockerad* spærret blokeret sperret blokkert estetty engelli engellen* yasak* pasif kara_liste
    blokiran* заблок* блокиров* чёрный_список чорний_список запрещ* заборон* неактив* αποκλεισ* ανενεργ* 黑名单
    禁止* 停用"""
BARRING, GONE = any_of(f"{_BARRED} {_DISPOSED} {_GONE}"), any_of(_GONE)
DISPOSED = any_of(f"{_DISPOSED} old replaced")
# These do so only as a whole cell: "Block B" is an address, and "disabled driver" is no ban.
REFUSING = any_of(
    """block ban deny moved old_car old_plate replaced disabled disable stop stopped left gone ended pending old ex
    remove delete revoke cancel suspend baja bloque pendiente pendente"""
)
# This does so only as the kind of a vehicle, where it is a list and no colour.
BLACK = any_of("black grey gray schwarz* zwart* noir* negr* nero nera czarn* чёрн* чорн*")
# In a note, these may set a limit that lpd cannot follow.
LIMITING = any_of(
    """until till til thru exp ended nights valid expir* ends ending only except unless temporary starts starting
    do_not don_t dont never pending awaiting weekday* weekend* nur außer ausser befristet gültig werktag* wochenend*
    alleen behalve tijdelijk jusqu* seulement uniquement sauf hasta sólo solamente excepto vence até somente apenas
    fino tylko только"""
)
BEFORE_A_DATE = any_of(
    """from to until till after before left ab bis vom tot t_m vanaf van du au dès partir desde dal al od do до с по"""
)

# Headings. Each tier of words for a plate is surer than the next.
PLATE = any_of(
    """*plate *plates plateno platenum* vrm vrn lpn *kennzeichen *kenteken* *nummernschild* kontrollschild*
    nummerpla* immat* plaque* placa* chapa targa targhe plaka* rendszám* spz ečv rejestrac* înmatricular*
    registreringsn* regnr reg_nr rekisteri* registarsk* registrsk* numurs госномер* гос_номер* держномер*
    номерной_знак грз πινακίδ* κυκλοφορίας 车牌* 車牌* biển_số nopol plat vehicle_n vehicle_no vehicle_number*
    vehicle_reg* car_no car_number* car_reg*"""
)
REGISTRATION = any_of("registration* reg regs rego regno matrícula* matricule patente* dominio rz")
VEHICLE = any_of(
    """car cars vehicle* auto autos van truck trailer motorbike* motorcycle* licence license tag text number nummer
    número kfz pkw *fahrzeug* *wagen voertuig* véhicule* voiture* vehículo* coche* carro* veículo* veicol* pojazd*
    samochód bil номер* авто* машина"""
)
ANOTHER = any_of("second 2nd third 3rd other additional extra spare zweit* weitere* tweede deuxième autre segund* otro")
ABOUT_A_PLATE = any_of(
    """old previous prior replaced alt alte* altes oud oude ancien* anterior* antig* vecchi* precedent* stary стар*
    colour color *farbe kleur couleur cor colore make model* brand marke merk marque marca state province region
    country land pays país image photo picture score confidence count issuer"""
)
KIND = any_of("type typ tipo kind categor* kategori* class group gruppe groep groupe grupo тип группа")
VEHICLE_ID = any_of("vehicle_id car_id")
NAME = any_of(
    """name names *name owner driver resident holder tenant employee visitor guest person *halter inhaber besitzer
    fahrer mieter bewohner eigentümer mitarbeiter *naam eigenaar bewoner nom prénom propriétaire titulaire conducteur
    nombre apellido* propietario titular conductor residente nome cognome proprietário morador imię nazwisko
    właściciel jméno příjmení név nume namn navn nimi ime prezime ad adı isim soyad* nama имя фио фамилия владелец
    власник піб όνομα 姓名 车主*"""
)
NOTE = any_of(
    """note* comment* remark* info* description memo reason notiz* bemerkung* anmerkung* kommentar* hinweis*
    opmerking* notitie* remarque* observa* obs nota* coment* uwagi poznámk* megjegyzés примечан* коммент* 备注"""
)
FEATURE = any_of("ev electric disabled_badge blue_badge")
RECORD = any_of(
    """added created updated modified changed edited entered issued issue
    registered joined since seen last_visit last_access last_entry last_used timestamp birth* born dob
    registration_date date_of_registration erstellt* angelegt* geändert* eingetragen* geburt* seit toegevoegd
    aangemaakt gewijzigd geboorte* sinds ajout* créé* création modifié* naissance depuis creado creación nacimiento
    cadastro nascimento nascita dodan* добавлен* создан* рождения"""
)
DETAIL = any_of(
    """id no nr n phone* telephone tel mobile cell contact e_mail mail address apt room suite lot plot space spot bay
    stall parking postcode zip city company department dept year vin card badge fob rfid pin code permit sticker
    telefon* handy wohnung whg adresse stellplatz firma abteilung telefoon* adres huisnummer bedrijf téléphone
    portable appartement société teléfono móvil dirección piso plaza vivienda empresa dni telefone celular
    apartamento apto vaga cpf indirizzo interno lokal телефон* квартир* кв адрес 电话* driving_licen* driver_s_licen*
    driver_licen* drivers_licen*"""
)
STATUS = any_of(
    """*status statut stato état zustand situação situación statü durum állapot stav tila статус состояние κατάσταση
    状态 enable list_type access_level access_type"""
)
ACCESS = any_of(
    """access entry admit list action zugang zutritt zufahrt berechtigung freigabe toegang accès acceso acesso доступ"""
)
FROM = any_of(
    """start* begin* valid_from active_from not_before first_day first_date entry_time arrival arrive* check_in
    move_in effective_date *beginn anreise einzug ingang* vanaf aankomst début arrivée desde inicio início inicial
    entrada inizio początek начал* 生效* 开始*"""
)
UNTIL = any_of(
    """until till thru through end ends ending enddate endtime expiry expire expires expiration exp not_after
    last_day last_date exit_time stop_time cancel_time departure check_out move_out leaving *ende enddatum ablauf*
    bis abreise auszug gültigkeit eind* verval* vertrek fin jusqu* échéance départ validité hasta vence vencimiento
    caducidad vigencia salida até fim validade vencimento término fine fino scadenza koniec slut* bitiş оконч* срок*
    λήξη* 截止* 结束* 失效* 有效期*"""
)
# These two are headings only alone, or with the words below: "Assigned to" sets no date.
SHORT_FROM = any_of("from since seit sinds depuis von ab van de du dal da dalle od från fra alkaen с з від από")
SHORT_UNTIL = any_of("to tot t_m à au al alle do til asti до по έως")
VALIDITY = any_of(
    """valid* active allowed access effective date time hour* day permit pass gültig datum uhrzeit zeit geldig tijd
    válid* valable partir heure fecha hora data ora ważn* platn* giltig gyldig voimassa действ*"""
)
DAYS = any_of("day days weekday* *tage wochentag *dagen jour jours días día giorni dni dny dagar дни")
HOURS = any_of(
    """hours time times schedule timetable *zeit *zeiten zeitfenster stunden *tijden uren heures horaire* horário*
    horas orari* godziny tider часы время график"""
)
OTHER_LIMIT = any_of(
    """restrict* max* weekend* zeitraum condition* limit* quota remaining entries visits balance credit* uses gate
    gates door doors barrier* entrance* validity period einschränkung* beschränkung* tor schranke beperking*
    restricci* restriç* ограничен*"""
)
NEGATION = any_of("no not non without nicht kein* ohne geen niet pas sans sin sem não nie не")
EXCEPTING = any_of("not no off closed exclu* except* away absent absence außer ausgenommen nicht niet sauf excepto")

WEEKDAYS = [
    unaccented(names).split()
    for names in (
        "mondays tuesdays wednesdays thursdays fridays saturdays sundays",
        "montags dienstags mittwochs donnerstags freitags samstags sonntags",
        "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
        "lundis mardis mercredis jeudis vendredis samedis dimanches",
        "lunes martes miércoles jueves viernes sábados domingos",
        "segundas terças quartas quintas sextas sábados domingos",
        "lunedì martedì mercoledì giovedì venerdì sabato domenica",
        "måndag tisdag onsdag torsdag fredag lördag söndag",
        "mandag tirsdag onsdag torsdag fredag lørdag søndag",
        "poniedziałek wtorek środa czwartek piątek sobota niedziela",
        "пн вт ср чт пт сб вс",
    )
]
WORKDAYS = any_of(
    """week_days weekday m_f work_days working_days business_days werktags wochentags werkdagen laborables будни"""
)
WEEKEND = any_of("week_end week_ends wochenende* fin_de_semana fines_de_semana fim_de_semana выходные")
THROUGH = any_of("to through thru till until bis tot t_m à au al até do")
FILLER = any_of("and only from every on und nur von uhr en van uur et de du y e feira hrs")
MONTHS = [
    unaccented(names).split()
    for names in (
        "january february march april may june july august september october november december",
        "januar februar märz april mai juni juli august september oktober november dezember",
        "januari februari maart april mei juni juli augustus september oktober november december",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    )
]


def is_blank(cell: str) -> bool:
    """Empty, or a way to say so. A question mark says something else."""
    words = fold(cell)
    return bool(NOTHING.fullmatch(words)) if words else "?" not in cell


def is_mark(cell: str) -> bool:
    """Such as "*", a red dot, or a spreadsheet's "#N/A". Unlike a dash, it says something."""
    return cell.startswith("#") or not (fold(cell) or re.fullmatch(r"[\s\u2010-\u2015./_:'-]*", cell))


def consists_of(words: str, *vocabularies: re.Pattern[str]) -> bool:
    for vocabulary in vocabularies:
        words = vocabulary.sub("", words)
    return not words.strip()
